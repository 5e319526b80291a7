//! The deployers' glob dialects, each rewritten as globset's.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// globset recurses into braces, so the length also bounds its stack.
const MAX_LENGTH: usize = 2048;

/// In none of these does `**` mean more than `*`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// gobwas/glob with no separators: `*` crosses `/`, and `{a,b}` is a choice.
    Choices,
    /// Git's pathspecs and the shell's trimming: `*` crosses `/`.
    Text,
    /// Go's `path.Match`: `*` stops at `/`.
    Segments,
}

/// A compiled glob. An invalid one matches nothing, as it does upstream.
pub(crate) struct Pattern(Option<GlobSet>);

impl Pattern {
    pub(crate) fn new(pattern: &str, dialect: Dialect) -> Self {
        Self(compile(pattern, dialect))
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|glob| glob.is_match(text))
    }
}

fn compile(pattern: &str, dialect: Dialect) -> Option<GlobSet> {
    if pattern.len() > MAX_LENGTH {
        return None;
    }
    let mut rewritten = String::new();
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => rewritten.extend([character, characters.next()?]),
            '*' if characters.peek() == Some(&'*') => {}
            '{' | '}' if dialect != Dialect::Choices => rewritten.extend(['\\', character]),
            _ => rewritten.push(character),
        }
    }
    let glob = GlobBuilder::new(&rewritten)
        .literal_separator(dialect == Dialect::Segments)
        .backslash_escape(true)
        .empty_alternates(true)
        .build()
        .ok()?;
    // A set reports a pattern that is too large, where a single matcher panics.
    GlobSetBuilder::new().add(glob).build().ok()
}

/// Whether an Application's `directory.include` or `directory.exclude` matches a path below its source.
/// `*` crosses `/`. An invalid pattern matches nothing.
pub fn matches_directory_pattern(pattern: &str, relative_path: &str) -> bool {
    Pattern::new(pattern, Dialect::Choices).matches(relative_path)
}
