//! Views of gateway objects.
