//! The `ambassador/` rules.

family! {}
