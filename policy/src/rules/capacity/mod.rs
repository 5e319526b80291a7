//! The `capacity/` rules.

family! {}
