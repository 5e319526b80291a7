//! Which objects a subject needs beside it.
//!
//! Only these reach the rules, so a rule that looks an object up needs a line in this module.

mod argo;
mod controllers;
mod gateway;
mod routers;
mod update;

use crate::api::validate::{Reference, Target};
use crate::model::{Kind, Namespace, Node, Object};

/// Everything that one subject needs.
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
    pub fn of(subject: Object<'a>) -> Self {
        let mut needs = Self(Vec::new());
        argo::collect(subject, &mut needs);
        routers::collect(subject, &mut needs);
        gateway::collect(subject, &mut needs);
        controllers::collect(subject, &mut needs);
        update::collect(subject, &mut needs);
        needs
    }

    pub fn iter(&self) -> impl Iterator<Item = &Need<'a>> {
        self.0.iter()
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
    fn named(&mut self, kind: Kind<'a>, namespace: Namespace<'a>, name: &'a str) -> &mut Need<'a> {
        self.push(Lookup { kind, namespace, name: Some(name) }, None)
    }

    /// The objects of `kind` in `namespace` that refer to the one named, whether or not it exists.
    fn referring_to(
        &mut self,
        kind: Kind<'a>,
        namespace: Namespace<'a>,
        named: (Kind<'a>, Namespace<'a>, &'a str),
    ) -> &mut Need<'a> {
        let named = Lookup { kind: named.0, namespace: named.1, name: Some(named.2) };
        self.push(Lookup { kind, namespace, name: None }, Some(named))
    }

    /// The objects of `kind` in `namespace`. A host passes only the nearest few dozen.
    fn all(&mut self, kind: Kind<'a>, namespace: Namespace<'a>) -> &mut Need<'a> {
        self.push(Lookup { kind, namespace, name: None }, None)
    }

    fn push(&mut self, target: Lookup<'a>, referring_to: Option<Lookup<'a>>) -> &mut Need<'a> {
        self.0.push_mut(Need { target, referring_to, follow: false, required_by: None })
    }
}

impl<'a> Need<'a> {
    /// Reports the object at `field` if it is not given.
    fn required_by(&mut self, field: Node<'a>) -> &mut Self {
        self.required_by = Some(field);
        self
    }

    /// Also asks for what the objects found need in their turn.
    fn follow(&mut self) -> &mut Self {
        self.follow = true;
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
