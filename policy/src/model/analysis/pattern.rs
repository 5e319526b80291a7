//! The regular expressions by which `dryRun` and `measurementRetention` select metrics.

/// Whether `pattern` is found anywhere in `name`.
///
/// Reads the forms in common use: plain text, `.*`, `^`, `$` and `|`. Gives `None` for any other.
pub fn matches(pattern: &str, name: &str) -> Option<bool> {
    // A shell glob, which is no regular expression. The controller takes that for no match.
    if pattern.starts_with('*') {
        return Some(false);
    }
    let mut found = false;
    for alternative in pattern.split('|') {
        found |= matches_alternative(alternative, name)?;
    }
    Some(found)
}

fn matches_alternative(pattern: &str, name: &str) -> Option<bool> {
    let (from_start, pattern) = pattern.strip_prefix('^').map_or((false, pattern), |rest| (true, rest));
    let (to_end, pattern) = pattern.strip_suffix('$').map_or((false, pattern), |rest| (true, rest));
    let parts: Vec<_> = pattern.split(".*").collect();
    if parts.iter().any(|part| part.contains(|c| r"\.+*?()[]{}^$".contains(c))) {
        return None;
    }
    let mut rest = name;
    for (position, part) in parts.iter().enumerate() {
        let after = match (from_start && position == 0, to_end && position == parts.len() - 1) {
            (true, true) => (rest == *part).then_some(""),
            (true, false) => rest.strip_prefix(part),
            (false, true) => rest.ends_with(part).then_some(""),
            (false, false) => rest.split_once(part).map(|(_, after)| after),
        };
        let Some(after) = after else { return Some(false) };
        rest = after;
    }
    Some(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_anywhere_unless_anchored() {
        for pattern in [".*", "rate", "^error", "rate$", "^error-rate$", "e.*r.*e", "latency|error"] {
            assert_eq!(matches(pattern, "error-rate"), Some(true), "{pattern}");
        }
        for pattern in ["*", "^rate", "error$", "^error$", "rate.*error", "errors", "^error-r.*rate$"] {
            assert_eq!(matches(pattern, "error-rate"), Some(false), "{pattern}");
        }
    }

    #[test]
    fn other_syntax_is_not_judged() {
        for pattern in ["error-[a-z]+", "(a|b)", "e.r", "error-*"] {
            assert_eq!(matches(pattern, "error-rate"), None, "{pattern}");
        }
    }
}
