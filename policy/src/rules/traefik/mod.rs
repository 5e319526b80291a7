//! The `traefik/` rules.

family! {}
