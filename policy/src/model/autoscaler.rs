//! Autoscalers.
