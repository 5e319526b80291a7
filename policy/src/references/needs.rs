//! A list of look-ups, and the ways to add to it.

use crate::api::validate::{Reference, Target};
use crate::model::{Kind, Named, Namespace, Node, same};

/// A Rollout with a router makes about this many look-ups.
const USUAL_COUNT: usize = 24;

/// Everything that one subject needs.
#[derive(Default)]
pub(crate) struct Needs<'a>(Vec<Need<'a>>);

/// One look-up.
pub(crate) struct Need<'a> {
    pub target: Lookup<'a>,
    referring_to: Option<Lookup<'a>>,
    follow: bool,
    /// The field that names the object, if the subject does not work without it.
    pub required_by: Option<Node<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Lookup<'a> {
    pub kind: Kind<'a>,
    pub namespace: Namespace<'a>,
    pub name: Option<&'a str>,
}

impl<'a> Needs<'a> {
    pub fn iter(&self) -> impl Iterator<Item = &Need<'a>> {
        self.0.iter()
    }

    /// Drops the searches for other kinds than these names, which have commas between them. A look-up by
    /// name stays, since other objects find the subject through it.
    pub fn search_only(&mut self, kinds: &str) {
        if self.0.iter().any(|need| need.target.name.is_none()) {
            let kinds = Vec::from_iter(kinds.split(','));
            let is_given = |kind: Kind| kinds.iter().any(|given| same(given, kind.name));
            self.0.retain(|need| need.target.name.is_some() || is_given(need.target.kind));
        }
    }

    pub fn into_references(self) -> Vec<Reference> {
        let reference = |need: Need| Reference {
            target: need.target.into(),
            referring_to: need.referring_to.map(Target::from),
            follow: need.follow,
        };
        self.0.into_iter().map(reference).collect()
    }

    /// The subject refers to this object. Nothing is said if it is not given.
    pub fn named(&mut self, kind: Kind<'a>, namespace: Namespace<'a>, name: &'a str) -> &mut Need<'a> {
        self.push(Lookup { kind, namespace, name: Some(name) }, None)
    }

    /// The objects of `kind` in `namespace` that refer to the one named, whether or not it exists.
    pub fn referring_to(
        &mut self,
        kind: Kind<'a>,
        namespace: Namespace<'a>,
        named: (Kind<'a>, Namespace<'a>, &'a str),
    ) -> &mut Need<'a> {
        let named = Lookup { kind: named.0, namespace: named.1, name: Some(named.2) };
        self.push(Lookup { kind, namespace, name: None }, Some(named))
    }

    /// The objects of `kind` in `namespace`. A host passes only the nearest few dozen.
    pub fn all(&mut self, kind: Kind<'a>, namespace: Namespace<'a>) -> &mut Need<'a> {
        self.push(Lookup { kind, namespace, name: None }, None)
    }

    /// As [`Self::named`].
    pub fn want(&mut self, object: Named<'a>) -> &mut Need<'a> {
        self.named(object.kind, object.namespace, object.name)
    }

    /// The subject does not work without this object.
    pub fn require(&mut self, object: Named<'a>) -> &mut Need<'a> {
        self.want(object).required_by(object.field)
    }

    /// The objects of `kind` that route to the Service that `service` names, if it names one.
    pub fn users_of(&mut self, service: Node<'a>, kind: Kind<'a>) -> Option<&mut Need<'a>> {
        let namespace = service.object().namespace();
        Some(self.referring_to(kind, namespace, (Kind::SERVICE, namespace, service.text()?)))
    }

    fn push(&mut self, target: Lookup<'a>, referring_to: Option<Lookup<'a>>) -> &mut Need<'a> {
        if self.0.is_empty() {
            self.0.reserve(USUAL_COUNT);
        }
        self.0.push_mut(Need { target, referring_to, follow: false, required_by: None })
    }
}

impl<'a> Need<'a> {
    /// The object, if the subject does not work without it.
    pub fn required(&self) -> Option<Named<'a>> {
        let Lookup { kind, namespace, name } = self.target;
        Some(Named { kind, namespace, name: name?, field: self.required_by? })
    }

    /// Reports the object at `field` if it is not given.
    pub fn required_by(&mut self, field: Node<'a>) -> &mut Self {
        self.required_by = Some(field);
        self
    }

    /// Also asks for what the objects found need in their turn.
    pub fn follow(&mut self) -> &mut Self {
        self.follow_if(true)
    }

    pub fn follow_if(&mut self, is_wanted: bool) -> &mut Self {
        self.follow = is_wanted;
        self
    }
}

impl From<Lookup<'_>> for Target {
    fn from(lookup: Lookup) -> Self {
        Self {
            group: lookup.kind.group.to_owned(),
            kind: lookup.kind.name.to_owned(),
            namespace: lookup.namespace.0.map(str::to_owned),
            name: lookup.name.map(str::to_owned),
        }
    }
}
