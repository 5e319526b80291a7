//! The paths of jq that people write in `jqPathExpressions`: fields, indices, `[]`, `?`, pipes and
//! `select`. A condition other than a comparison with a string is taken to hold.

use crate::model::Node;

#[derive(Debug, PartialEq)]
pub(super) enum Error {
    /// It uses more of jq than this module knows.
    NotUnderstood,
    /// jq stops at `[]` on the field with this pointer, and Argo CD then drops the whole expression.
    CannotIterate(String),
}

/// The fields that `expression` selects, including missing ones.
pub(super) fn select<'a>(expression: &'a str, root: Node<'a>) -> Result<Vec<Node<'a>>, Error> {
    let mut nodes = vec![root];
    let mut rest = expression;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '|' || c == '?');
        if rest.is_empty() {
            return Ok(nodes);
        }
        let (step, tail) = step(rest).ok_or(Error::NotUnderstood)?;
        nodes = apply(step, &nodes, tail.starts_with('?'))?;
        rest = tail;
    }
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Identity,
    Field(&'a str),
    Index(usize),
    Each,
    Select(&'a str),
}

/// The first step of `text`, and what follows it.
fn step(text: &str) -> Option<(Step<'_>, &str)> {
    if let Some(inside) = text.strip_prefix("select(") {
        let (condition, tail) = inside.split_at(closing_parenthesis(inside)?);
        return Some((Step::Select(condition), tail.strip_prefix(')')?));
    }
    if let Some(inside) = text.strip_prefix('[') {
        let (key, tail) = inside.split_once(']')?;
        return match key.trim() {
            "" => Some((Step::Each, tail)),
            key => Some((unquoted(key).map(Step::Field).or(key.parse().ok().map(Step::Index))?, tail)),
        };
    }
    let after_dot = text.strip_prefix('.').filter(|rest| !rest.starts_with('.'))?;
    if let Some(quoted) = after_dot.strip_prefix('"') {
        return quoted.split_once('"').map(|(key, tail)| (Step::Field(key), tail));
    }
    let tail = after_dot.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let key = after_dot.strip_suffix(tail)?;
    Some((if key.is_empty() { Step::Identity } else { Step::Field(key) }, tail))
}

fn apply<'a>(step: Step<'a>, nodes: &[Node<'a>], is_optional: bool) -> Result<Vec<Node<'a>>, Error> {
    let mut found = Vec::new();
    for &node in nodes {
        match step {
            Step::Identity => found.push(node),
            Step::Field(key) => found.push(node.get(key)),
            Step::Index(index) => found.extend(node.items().nth(index)),
            Step::Each if node.is_list() || node.is_map() || is_optional => {
                found.extend(node.items().chain(node.fields().map(|(_, field)| field)));
            }
            Step::Each => return Err(Error::CannotIterate(node.pointer())),
            Step::Select(condition) => {
                found.extend((evaluate(condition, node) != Some(false)).then_some(node))
            }
        }
    }
    Ok(found)
}

/// `.name == "primary"` or the like. Anything deeper may test what a controller adds later.
fn evaluate(condition: &str, node: Node) -> Option<bool> {
    let (wants_equal, (path, literal)) = match condition.split_once("==") {
        Some(sides) => (true, sides),
        None => (false, condition.split_once("!=")?),
    };
    let actual = node.find(path.trim().strip_prefix('.')?)?.str()?;
    Some((actual == unquoted(literal.trim())?) == wants_equal)
}

fn unquoted(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"').filter(|inner| !inner.contains(['"', '\\']))
}

fn closing_parenthesis(text: &str) -> Option<usize> {
    let mut depth = 1_usize;
    text.find(|c| {
        depth = depth + usize::from(c == '(') - usize::from(c == ')');
        depth == 0
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Document;

    fn pointers(expression: &str) -> Result<String, Error> {
        let json = r#"{"http":[{"name":"a","route":[{"weight":1},{"weight":2}]},{"name":"b"}]}"#;
        let document = Document::parse(json).unwrap();
        let nodes = select(expression, document.object().root())?;
        Ok(nodes.into_iter().map(Node::pointer).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn selects_what_jq_selects() {
        for (expression, expected) in [
            (".http[].route[]?.weight", "/http/0/route/0/weight /http/0/route/1/weight"),
            (r#".["http"][0]."route"[1]"#, "/http/0/route/1"),
            (r#".http[] | select(.name == "b")"#, "/http/1"),
            (r#".http.[] | select(.name != "b") | .route"#, "/http/0/route"),
            (r#"select(.metadata.labels["canary"] == "in-progress") | .http"#, "/http"),
            (".http[7]", ""),
        ] {
            assert_eq!(pointers(expression).as_deref(), Ok(expected), "{expression}");
        }
    }

    #[test]
    fn iterating_over_nothing_is_an_error() {
        assert_eq!(pointers(".http[].route[].weight"), Err(Error::CannotIterate("/http/1/route".into())));
    }

    #[test]
    fn the_rest_of_jq_is_not_guessed_at() {
        for expression in [".. | .weight?", ".http, .tcp", "del(.http)", "select(", ".http[-1]", ".http["] {
            assert_eq!(pointers(expression), Err(Error::NotUnderstood), "{expression}");
        }
    }
}
