//! The `progress` interface.
