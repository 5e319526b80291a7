//! The `experiment/` rules.

family! {}
