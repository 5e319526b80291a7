//! The diff commands.
