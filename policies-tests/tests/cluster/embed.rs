//! Embedding the policy.
