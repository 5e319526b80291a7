//! Small pieces of English that messages share.

use std::fmt::Display;

use crate::model::Node;

/// More names than this make a message hard to read.
const MOST_LISTED: usize = 8;

/// No name in Kubernetes is longer, and the cost of comparing two grows with the square.
const LONGEST_NAME: usize = 253;

/// Every mistake in a long list would otherwise be compared with every name in another.
pub(crate) const MOST_CANDIDATES: usize = 256;

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = Some(word).filter(|word| word.len() <= LONGEST_NAME)?.to_lowercase();
    let allowed = (word.len() / 3).clamp(1, 4);
    candidates
        .into_iter()
        .take(MOST_CANDIDATES)
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// "`a`, `b` and `c`", or "none".
pub(crate) fn quoted_list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let mut words: Vec<_> = items.by_ref().take(MOST_LISTED).map(|item| format!("`{item}`")).collect();
    match items.count() {
        0 => {}
        rest => words.push(format!("{rest} more")),
    }
    match words.split_last() {
        None => "none".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

/// "; `lead` `a` and `b`", or nothing if there are no items.
pub(crate) fn list_clause<T: Display>(lead: &str, items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter().peekable();
    if items.peek().is_some() { format!("; {lead} {}", quoted_list(items)) } else { String::new() }
}

/// "`port`", or "an item of `ports`".
pub(crate) fn field_name(field: Node) -> String {
    match (field.key(), field.parent().key()) {
        (Some(key), _) => format!("`{key}`"),
        (None, Some(list)) => format!("an item of `{list}`"),
        (None, None) if field.index().is_some() => "an item".to_owned(),
        (None, None) => "the object".to_owned(),
    }
}

/// "1 pod", "3 pods".
pub(crate) fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    let ending = if count == "1" { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_near_misses() {
        let fields = ["setWeight", "pause", "analysis"];
        assert_eq!(closest("setweight", fields), Some("setWeight"));
        assert_eq!(closest("puase", fields), Some("pause"));
        assert_eq!(closest("sleep", fields), None);
    }

    #[test]
    fn lists_read_as_english() {
        assert_eq!(quoted_list(["a"]), "`a`");
        assert_eq!(quoted_list(["a", "b", "c"]), "`a`, `b` and `c`");
        assert!(quoted_list(0..20).ends_with("`7` and 12 more"));
        assert_eq!(counted(1, "pod"), "1 pod");
        assert_eq!(counted(0, "pod"), "0 pods");
    }
}
