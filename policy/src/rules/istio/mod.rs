//! The `istio/` rules.

family! {}
