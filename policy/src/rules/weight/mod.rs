//! The `weight/` rules.

family! {}
