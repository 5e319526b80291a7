//! The `appmesh/` rules.

family! {}
