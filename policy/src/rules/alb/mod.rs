//! The `alb/` rules.

family! {}
