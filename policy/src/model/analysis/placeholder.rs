//! The `{{args.name}}` placeholders in metrics.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::model::Node;

/// Substitution stops here, so that many placeholders and one long value cannot exhaust memory.
const LONGEST_TEXT: usize = 64 * 1024;

/// A stretch of a string that may have placeholders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    /// What stands between the braces, without spaces around it.
    Placeholder(&'a str),
    /// A `{{` with no `}}` after it.
    Unclosed,
}

pub fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let piece;
        (piece, rest) = match rest.find("{{") {
            None if rest.is_empty() => return None,
            None => (Piece::Text(rest), ""),
            Some(0) => match rest[2..].split_once("}}") {
                Some((inside, after)) => (Piece::Placeholder(inside.trim()), after),
                None => (Piece::Unclosed, ""),
            },
            Some(start) => (Piece::Text(&rest[..start]), &rest[start..]),
        };
        Some(piece)
    })
}

/// `text` with `filler` for each placeholder.
pub fn masked(text: &str, filler: &str) -> String {
    pieces(text).map(|piece| if let Piece::Text(text) = piece { text } else { filler }).collect()
}

/// The strings at or below `node` that have a `{{`.
pub fn strings_in(node: Node) -> Vec<Node> {
    let (mut found, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        found.extend(node.str().is_some_and(|text| text.contains("{{")).then_some(node));
        pending.extend(node.items().chain(node.fields().map(|(_, field)| field)));
    }
    found.reverse();
    found
}

/// The arguments of a run whose values are known.
#[derive(Debug, Default)]
pub struct Arguments<'a>(BTreeMap<&'a str, Node<'a>>);

impl<'a> Arguments<'a> {
    /// From items of `args`, of which later ones win.
    pub fn from_args(args: impl Iterator<Item = Node<'a>>) -> Self {
        let mut known = Self::default();
        for arg in args {
            if let Some(name) = arg.get("name").text() {
                known.0.insert(name, arg);
            }
        }
        known
    }

    /// `text` with its placeholders filled in, or `None` if the value of one is not known.
    pub fn fill(&self, text: &'a str) -> Option<Cow<'a, str>> {
        if !text.contains("{{") {
            return Some(text.into());
        }
        let mut filled = String::new();
        for piece in pieces(text) {
            filled.push_str(match piece {
                Piece::Text(text) => text,
                Piece::Placeholder(name) => self.value(name.strip_prefix("args.")?)?,
                Piece::Unclosed => return None,
            });
            if filled.len() > LONGEST_TEXT {
                return None;
            }
        }
        Some(filled.into())
    }

    fn value(&self, name: &str) -> Option<&'a str> {
        let arg = self.0.get(name).filter(|arg| !arg.get("valueFrom").exists())?;
        arg.get("value").rendered().filter(|value| !value.contains("{{"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Document;

    #[test]
    fn splits_at_double_braces() {
        let found: Vec<_> = pieces(r#"up{app="{{ args.app }}"}{{x"#).collect();
        let expected =
            [Piece::Text("up{app=\""), Piece::Placeholder("args.app"), Piece::Text("\"}"), Piece::Unclosed];
        assert_eq!(found, expected);
    }

    #[test]
    fn fills_only_what_is_known() {
        let json =
            r#"{"args":[{"name":"n","value":"1"},{"name":"n","value":"5"},{"name":"s","valueFrom":{}}]}"#;
        let document = Document::parse(json).unwrap();
        let arguments = Arguments::from_args(document.object().at("args").items());
        assert_eq!(arguments.fill("{{args.n}}m").as_deref(), Some("5m"));
        assert_eq!(arguments.fill("{{args.s}}"), None);
        assert_eq!(arguments.fill("{{n}}"), None);
    }
}
