//! A reference is a question, and an object is the answer to a few.

use rollguard_runtime::validate::{Reference, Target};

use super::Entry;

/// An API group and a kind.
pub type Kind<'a> = (&'a str, &'a str);

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Topic<'a> {
    Named(Kind<'a>, &'a str),
    OfKind(Kind<'a>),
    /// Objects of the first kind that refer to an object of the second.
    Referring(Kind<'a>, Kind<'a>, &'a str),
    Unclaimed(Kind<'a>),
}

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub topic: Topic<'a>,
    /// `None` for any.
    pub namespace: Option<&'a str>,
}

impl<'a> Question<'a> {
    pub fn asked_by(Reference { target, referring_to, .. }: &'a Reference) -> Self {
        match (&target.name, referring_to) {
            (None, Some(named)) => Self::referring(kind_of(target), named),
            _ => Self::for_target(target),
        }
    }

    pub fn for_target(target: &'a Target) -> Self {
        let kind = kind_of(target);
        let topic = target.name.as_deref().map_or(Topic::OfKind(kind), |name| Topic::Named(kind, name));
        Self { topic, namespace: target.namespace.as_deref() }
    }

    /// Asks for this very object, or a namesake.
    pub fn naming(entry: &'a Entry, default_namespace: Option<&'a str>) -> Self {
        let id = &entry.manifest.id;
        let namespace = id.namespace.as_deref().or(default_namespace);
        Self { topic: Topic::Named((id.group(), &id.kind), &id.name), namespace }
    }

    pub fn answered_by(entry: &'a Entry, default_namespace: Option<&'a str>) -> impl Iterator<Item = Self> {
        let itself = Self::naming(entry, default_namespace);
        let kind = itself.kind();
        let unclaimed = entry.is_unclaimed.then_some(Self { topic: Topic::Unclaimed(kind), ..itself });
        let targets = entry.references.iter().map(|reference| &reference.target);
        let referring = targets.filter(|target| target.name.is_some());
        std::iter::once(itself)
            .chain(referring.map(move |target| Self::referring(kind, target)))
            .chain([Self { topic: Topic::OfKind(kind), ..itself }])
            .chain(unclaimed)
    }

    pub fn is_answered_by(self, entry: &Entry, default_namespace: Option<&str>) -> bool {
        Question::answered_by(entry, default_namespace)
            .any(|answer| answer.topic == self.topic && may_match(answer.namespace, self.namespace))
    }

    /// The kind of the objects that answer it.
    pub fn kind(self) -> Kind<'a> {
        let (Topic::Named(kind, _)
        | Topic::OfKind(kind)
        | Topic::Referring(kind, ..)
        | Topic::Unclaimed(kind)) = self.topic;
        kind
    }

    fn referring(kind: Kind<'a>, named: &'a Target) -> Self {
        let name = named.name.as_deref().unwrap_or_default();
        Self { topic: Topic::Referring(kind, kind_of(named), name), namespace: named.namespace.as_deref() }
    }
}

/// An object that names no namespace may be in any.
pub fn may_match(a: Option<&str>, b: Option<&str>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

fn kind_of(target: &Target) -> Kind<'_> {
    (&target.group, &target.kind)
}
