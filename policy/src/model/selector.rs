//! Label selectors.

use super::rollout::POD_HASH_LABEL;
use super::{Node, Object};

/// The labels of a manifest, or those that a controller will give to pods.
pub trait Labelled: Copy {
    fn label(&self, key: &str) -> Option<&str>;
}

impl Labelled for Node<'_> {
    fn label(&self, key: &str) -> Option<&str> {
        Some(self.find(key)?.str().unwrap_or_default())
    }
}

/// Whether a `matchLabels` and `matchExpressions` selector selects `labels`. An empty one does.
pub fn selects(selector: Node, labels: impl Labelled) -> bool {
    unmet_requirements(selector, labels).next().is_none()
}

/// The entries of `matchLabels` and `matchExpressions` that `labels` does not satisfy.
pub fn unmet_requirements<'a>(selector: Node<'a>, labels: impl Labelled) -> impl Iterator<Item = Node<'a>> {
    let expressions = selector.get("matchExpressions").items();
    unmatched_labels(selector.get("matchLabels"), labels)
        .chain(expressions.filter(move |expression| !satisfies(*expression, labels)))
}

/// The entries of a plain label map, such as a Service's selector, that `labels` lacks.
pub fn unmatched_labels<'a>(wanted: Node<'a>, labels: impl Labelled) -> impl Iterator<Item = Node<'a>> {
    let unmatched = wanted
        .fields()
        .filter(move |(key, value)| labels.label(key) != Some(value.str().unwrap_or_default()));
    unmatched.map(|(_, value)| value)
}

/// Whether a Service selects pods with `labels`, whichever revision Argo Rollouts narrows it to.
pub fn service_selects(service: Object, labels: impl Labelled) -> bool {
    let selector = service.at("spec.selector");
    !selector.is_empty()
        && unmatched_labels(selector, labels).all(|label| label.key() == Some(POD_HASH_LABEL))
}

/// Whether Kubernetes accepts `key` as the key of a label.
pub fn is_label_key(key: &str) -> bool {
    let is_domain = |prefix: &str| {
        let is_part = |part: &str| is_word(part, b"-") && !part.bytes().any(|byte| byte.is_ascii_uppercase());
        prefix.len() <= 253 && prefix.split('.').all(is_part)
    };
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_domain) && !name.is_empty() && is_label_value(name)
}

/// Whether Kubernetes accepts `value` as the value of a label.
pub fn is_label_value(value: &str) -> bool {
    value.is_empty() || value.len() <= 63 && is_word(value, b"-_.")
}

/// Letters and digits, with `punctuation` allowed between them.
fn is_word(text: &str, punctuation: &[u8]) -> bool {
    let bytes = text.as_bytes();
    [bytes.first(), bytes.last()].iter().all(|end| end.is_some_and(u8::is_ascii_alphanumeric))
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || punctuation.contains(byte))
}

fn satisfies(expression: Node, labels: impl Labelled) -> bool {
    let label = expression.get("key").str().and_then(|key| labels.label(key));
    let listed = label.is_some_and(|label| {
        expression.get("values").items().any(|value| value.str().unwrap_or_default() == label)
    });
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
    fn labels_have_a_narrow_syntax() {
        assert!(["app", "app.kubernetes.io/Part_of"].into_iter().all(is_label_key));
        assert!(!["", "/a", "a/", "a/b/c", "Example.com/a", "a..b/c", "-a"].into_iter().any(is_label_key));
        assert!(["", "1.8.2-rc_1"].into_iter().all(is_label_value));
        assert!(!["1.8+abc", "feature/x", "a-", &"a".repeat(64)].into_iter().any(is_label_value));
    }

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
