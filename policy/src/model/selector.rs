//! Label selectors.

use super::Node;

/// Whether a `matchLabels` and `matchExpressions` selector selects `labels`. An empty one does.
pub fn selects(selector: Node, labels: Node) -> bool {
    unmet_requirements(selector, labels).next().is_none()
}

/// The entries of `matchLabels` and `matchExpressions` that `labels` does not satisfy.
pub fn unmet_requirements<'a>(selector: Node<'a>, labels: Node) -> impl Iterator<Item = Node<'a>> {
    let expressions = selector.get("matchExpressions").items();
    unmatched_labels(selector.get("matchLabels"), labels)
        .chain(expressions.filter(move |expression| !satisfies(*expression, labels)))
}

/// The entries of a plain label map, such as a Service's selector, that `labels` lacks.
pub fn unmatched_labels<'a>(wanted: Node<'a>, labels: Node) -> impl Iterator<Item = Node<'a>> {
    let unmatched = wanted.fields().filter(move |(key, value)| labels.find(key).map(Node::text) != Some(value.text()));
    unmatched.map(|(_, value)| value)
}

fn satisfies(expression: Node, labels: Node) -> bool {
    let label = expression.get("key").str().and_then(|key| labels.find(key));
    let listed = label.is_some_and(|label| expression.get("values").items().any(|value| value.text() == label.text()));
    match expression.get("operator").str() {
        Some("In") => listed,
        Some("NotIn") => !listed,
        Some("Exists") => label.is_some(),
        Some("DoesNotExist") => label.is_none(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Document;

    #[test]
    fn every_requirement_must_hold() {
        for (selector, expected) in [
            ("{}", true),
            (r#"{"matchLabels":{"app":"a"}}"#, true),
            (r#"{"matchLabels":{"app":"a","tier":""}}"#, false),
            (r#"{"matchExpressions":[{"key":"app","operator":"In","values":["a","b"]}]}"#, true),
            (r#"{"matchExpressions":[{"key":"tier","operator":"NotIn","values":["a"]}]}"#, true),
            (r#"{"matchExpressions":[{"key":"app","operator":"DoesNotExist"}]}"#, false),
        ] {
            let json = format!(r#"{{"selector":{selector},"labels":{{"app":"a"}}}}"#);
            let document = Document::parse(&json).unwrap();
            let object = document.object();
            assert_eq!(selects(object.at("selector"), object.at("labels")), expected, "{selector}");
        }
    }
}
