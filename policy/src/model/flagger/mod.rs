//! Views of flagger objects.
