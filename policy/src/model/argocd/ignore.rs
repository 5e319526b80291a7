//! Whether `ignoreDifferences` really covers a field.

use super::{Application, jq};
use crate::model::{Node, Object};

/// Field managers whose names are certain. Any other name may be the right one in some cluster.
const KNOWN_MANAGERS: &[&str] =
    &["argocd-controller", "flagger", "kube-controller-manager", "rollouts-controller"];

/// How an Application treats a change to one field.
#[derive(Clone, Debug)]
pub enum Coverage<'a> {
    /// This entry of `ignoreDifferences` hides it.
    Ignored(Node<'a>),
    /// An entry is for that kind of object and misses, for this reason.
    Missed(Node<'a>, String),
    Absent,
}

impl<'a> Application<'a> {
    /// Whether a change to `field` by the field manager `writer` is hidden.
    pub fn coverage(self, field: Node<'a>, writer: &str) -> Coverage<'a> {
        let (object, pointer) = (field.object(), field.pointer());
        let mut coverage = Coverage::Absent;
        for entry in self.entries_for_kind(object) {
            let miss = mismatch(entry, object).or_else(|| shortfall(entry, object, &pointer, writer));
            match miss {
                None => return Coverage::Ignored(entry),
                Some((at, reason)) => coverage = Coverage::Missed(at, reason),
            }
        }
        coverage
    }

    /// Whether a jq expression for this object has the word, as one that selects a route by name does.
    pub fn ignores_by_name(self, object: Object<'a>, name: &str) -> bool {
        let entries = self.entries_for_kind(object).filter(|entry| mismatch(*entry, object).is_none());
        let mut expressions = entries.flat_map(|entry| entry.get("jqPathExpressions").items());
        expressions.any(|expression| expression.str().is_some_and(|text| text.contains(name)))
    }

    /// Whether `argocd-cm` may ignore something of this object for all Applications. Its values are
    /// YAML inside strings, which is not read.
    pub fn may_be_ignored_by(settings: Object, object: Object) -> bool {
        let kind = object.kind().name;
        settings.at("data").fields().any(|(key, value)| match key.strip_prefix("resource.customizations") {
            Some("") => value.str().is_some_and(|text| text.contains("ignoreDifferences")),
            Some(rest) => {
                rest.strip_prefix(".ignoreDifferences.").is_some_and(|of| of == "all" || of.ends_with(kind))
            }
            None => false,
        })
    }

    fn entries_for_kind(self, object: Object<'a>) -> impl Iterator<Item = Node<'a>> {
        let entries = self.spec.get("ignoreDifferences").items();
        entries.filter(move |entry| matches_glob(entry.get("kind"), object.kind().name))
    }
}

/// Why an entry for the right kind is not for this object.
fn mismatch<'a>(entry: Node<'a>, object: Object) -> Option<(Node<'a>, String)> {
    let group = object.kind().group;
    if !matches_glob(entry.get("group"), group) {
        let at = entry.get("group").present().unwrap_or(entry);
        return Some((at, format!("this matches nothing without `group: '{group}'`")));
    }
    let (name, namespace) = (entry.get("name"), entry.get("namespace"));
    let differs =
        |field: Node, actual: &str| field.text().is_some_and(|text| text != actual && !text.contains("{{"));
    if differs(name, object.name()) {
        return Some((name, format!("this is not `{}`", object.name())));
    }
    let actual = object.namespace().0.filter(|actual| differs(namespace, actual))?;
    Some((namespace, format!("this is not `{actual}`")))
}

/// Why an entry for this object does not hide the field at `pointer`.
fn shortfall<'a>(
    entry: Node<'a>,
    object: Object<'a>,
    pointer: &str,
    writer: &str,
) -> Option<(Node<'a>, String)> {
    let holds = |outer: &str| {
        pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let list = |key| entry.get(key).items().filter_map(|item| Some((item, item.text()?)));
    let mut miss = (entry, format!("this does not reach `{pointer}`"));
    for (_, manager) in list("managedFieldsManagers") {
        if manager == writer || !KNOWN_MANAGERS.contains(&manager) {
            return None;
        }
        miss.1 = format!("the field is written by `{writer}`");
    }
    for (item, outer) in list("jsonPointers") {
        if holds(outer) {
            return None;
        } else if outer.contains("/*") {
            miss = (item, "a JSON Pointer has no wildcards".to_owned());
        }
    }
    for (item, expression) in list("jqPathExpressions") {
        match jq::select(expression, object.root()) {
            Ok(fields) if fields.iter().any(|field| holds(&field.pointer())) => return None,
            Ok(_) => {}
            Err(jq::Error::NotUnderstood) => return None,
            Err(jq::Error::OnlyIfLive(key)) => {
                miss = (item, format!("only the live object gets `{key}`, so the two will always differ"));
            }
            Err(jq::Error::CannotIterate(missing)) => {
                miss = (item, format!("jq fails on this, as there is no `{missing}`; write `[]?`"));
            }
        }
    }
    Some(miss)
}

/// A missing pattern is the empty one. Syntax other than one `*` is taken to match.
fn matches_glob(pattern: Node, text: &str) -> bool {
    let pattern = pattern.str().unwrap_or_default();
    match pattern.split_once('*') {
        _ if pattern.contains(['?', '[', '{']) => true,
        Some((start, end)) => text.starts_with(start) && (end.contains('*') || text.ends_with(end)),
        None => pattern == text,
    }
}
