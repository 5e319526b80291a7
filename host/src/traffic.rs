//! The `traffic` interface.
