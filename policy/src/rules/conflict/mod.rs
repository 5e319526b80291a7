//! The `conflict/` rules.

family! {}
