//! Bounds on input. `docs/reference/input.md` gives the reason for each.

/// One file, or standard input: its text, and its documents as JSON.
pub const FILE_BYTES: usize = 256 << 20;

/// Documents in one file, empty ones included.
pub const DOCUMENTS: usize = 1_000_000;

/// One object as JSON, with its aliases expanded.
pub const OBJECT_BYTES: usize = 8 << 20;

/// Keys and values in one document, counting those that `<<` copies.
pub const DOCUMENT_VALUES: usize = 8_000_000;

/// How many times larger than its text a document may become, once it is past a megabyte.
pub const ALIAS_GROWTH: usize = 100;

/// Maps and lists inside one another.
pub const NESTING: u16 = 10_100;

/// One run of Helm or kustomize.
pub const RENDER_SECONDS: u64 = 120;

/// Charts in one release: its own, and its dependencies at any depth.
pub const NESTED_CHARTS: usize = 256;

/// Kustomizations that build on one another.
pub const NESTED_BASES: usize = 64;

/// Applications, ApplicationSets, Kustomizations and HelmReleases that are followed in one run.
pub const DEPLOYERS: usize = 20_000;

/// Deployers that deploy one another.
pub const NESTED_DEPLOYERS: usize = 16;
