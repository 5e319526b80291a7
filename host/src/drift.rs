//! The `drift` interface.
