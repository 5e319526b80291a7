//! The progress verdict.
