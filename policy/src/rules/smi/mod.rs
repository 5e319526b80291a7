//! The `smi/` rules.

family! {}
