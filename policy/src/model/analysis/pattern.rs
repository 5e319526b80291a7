//! The regular expressions by which `dryRun` and `measurementRetention` select metrics.

use regex_lite::RegexBuilder;

/// A search takes time in proportion to the size of the compiled pattern.
const MOST_COMPILED_BYTES: usize = 64 << 10;

/// Whether `pattern` is found anywhere in `name`.
///
/// `None` if it does not compile here. Go may still accept it, as it does `\pL` and `\Q`.
pub fn matches(pattern: &str, name: &str) -> Option<bool> {
    // A shell glob, which is no regular expression. The controller takes that for no match.
    if pattern.starts_with('*') {
        return Some(false);
    }
    let regex = RegexBuilder::new(pattern).size_limit(MOST_COMPILED_BYTES).build().ok()?;
    Some(regex.is_match(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_anywhere_unless_anchored() {
        for pattern in [".*", "rate", "^error", "^error-rate$", "latency|error", "error-[a-z]+", "(?i)RATE"] {
            assert_eq!(matches(pattern, "error-rate"), Some(true), "{pattern}");
        }
        for pattern in ["*", "^rate", "error$", "rate.*error", "errors", r"error-\d+", "^(error|rate)$"] {
            assert_eq!(matches(pattern, "error-rate"), Some(false), "{pattern}");
        }
    }

    #[test]
    fn what_does_not_compile_is_not_judged() {
        for pattern in [r"\pL+", r"\Qrate\E", "(rate", "((a{999}){999}){999}", &"(".repeat(10_000)] {
            assert_eq!(matches(pattern, "error-rate"), None, "{pattern}");
        }
    }
}
