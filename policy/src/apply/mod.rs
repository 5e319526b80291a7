//! What the API server makes of an apply.
