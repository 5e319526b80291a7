//! Views of routers objects.
