//! The progress commands.
