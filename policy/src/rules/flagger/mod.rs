//! The `flagger/` rules.

family! {}
