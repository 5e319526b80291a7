//! Policies of your own.
