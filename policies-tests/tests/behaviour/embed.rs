//! The embed commands.
