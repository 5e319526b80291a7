//! The `update/` rules.

family! {}

#[derive(Default)]
pub(crate) struct Shared {}
