//! The `gateway/` rules.

family! {}
