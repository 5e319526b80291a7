//! Bounds on input. `docs/input.md` gives the reason for each.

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
