//! Router patches and canary phases.
