//! The `progress/` rules.

family! {}
