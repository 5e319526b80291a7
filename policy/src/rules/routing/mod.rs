//! The `routing/` rules.

family! {}
