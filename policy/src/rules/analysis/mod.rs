//! The `analysis/` rules.

family! {}
