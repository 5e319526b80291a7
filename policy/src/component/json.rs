//! The `json` interface.
