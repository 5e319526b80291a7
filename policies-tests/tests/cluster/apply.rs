//! Predictions of an apply, against the dry runs of the server.
