//! The traffic commands.
