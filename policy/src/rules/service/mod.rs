//! The `service/` rules.

family! {}
