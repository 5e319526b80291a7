//! The `apisix/` rules.

family! {}
