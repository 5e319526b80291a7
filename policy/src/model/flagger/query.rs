//! The placeholders in a metric's query, which is a Go template.

/// What Flagger lets a query insert.
pub const FUNCTIONS: &[&str] =
    &["ingress", "interval", "name", "namespace", "route", "service", "target", "variables"];

/// The text between one `{{` and its `}}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placeholder<'a> {
    /// A lone word, such as `target`, `.Values.name` or `args.service`.
    Word(&'a str),
    /// `variables.name`.
    Variable(&'a str),
    /// A condition, a call or anything else that is not judged.
    Other,
    /// There is no `}}`.
    Unclosed,
}

pub fn placeholders(query: &str) -> impl Iterator<Item = Placeholder<'_>> {
    let mut rest = query;
    std::iter::from_fn(move || {
        let (_, opened) = rest.split_once("{{")?;
        let closed = opened.split_once("}}");
        rest = closed.map_or("", |(_, after)| after);
        Some(closed.map_or(Placeholder::Unclosed, |(action, _)| classify(action)))
    })
}

fn classify(action: &str) -> Placeholder<'_> {
    const KEYWORDS: &[&str] = &["break", "continue", "else", "end", "false", "true"];
    let action = action.strip_prefix("- ").unwrap_or(action);
    let word = action.strip_suffix(" -").unwrap_or(action).trim();
    let is_word = word.contains(char::is_alphabetic)
        && word.starts_with(|c: char| c.is_alphabetic() || c == '.')
        && word.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    match word.strip_prefix("variables.") {
        _ if !is_word || KEYWORDS.contains(&word) => Placeholder::Other,
        Some(name) if !name.contains('-') => Placeholder::Variable(name),
        _ => Placeholder::Word(word),
    }
}

#[cfg(test)]
mod tests {
    use super::Placeholder::*;
    use super::*;

    #[test]
    fn finds_each_kind_of_placeholder() {
        let query = r#"up{a="{{target}}"} {{- variables.code -}} {{ if variables }}{{ end }} {{ variables.a-b }} {{ x"#;
        let found: Vec<_> = placeholders(query).collect();
        assert_eq!(found, [Word("target"), Variable("code"), Other, Other, Word("variables.a-b"), Unclosed]);
    }
}
