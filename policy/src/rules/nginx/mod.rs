//! The `nginx/` rules.

family! {}
