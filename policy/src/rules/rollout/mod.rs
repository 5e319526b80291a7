//! The `rollout/` rules.

family! {}
