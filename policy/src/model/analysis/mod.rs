//! Views of analysis objects.
