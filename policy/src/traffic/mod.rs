//! Traffic weights and replica counts.
