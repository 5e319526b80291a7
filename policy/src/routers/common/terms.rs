//! The smaller answers of a [`Router`](crate::routers::Router).

use super::Sides;
use crate::model::{Kind, Named, Namespace, Node, Object};

/// What a router splits between, and how messages speak of that.
pub struct SideTerms<'a> {
    pub fields: Sides<'a>,
    /// Such as "Service".
    pub noun: &'static str,
    /// What happens when a route lacks one side.
    pub if_missing: &'static str,
    /// What to do when a route has no list of backends at all.
    pub advice_without_list: Option<&'static str>,
}

impl<'a> SideTerms<'a> {
    pub fn services(fields: Sides<'a>) -> Self {
        Self { fields, noun: "Service", if_missing: "no weight can be set", advice_without_list: None }
    }
}

/// The routes that a Rollout lists by name.
pub struct RouteList<'a> {
    /// The key of the list in the settings.
    pub key: &'static str,
    /// Its items, or the field with the object's own name where that stands in for them.
    pub names: Vec<Node<'a>>,
    /// The path of the routes in the routing object.
    pub routes_at: &'static str,
    /// What happens when the object has no route of such a name.
    pub if_missing: &'static str,
}

/// Which ports a router's backends name.
#[derive(Clone, Copy, PartialEq)]
pub enum Ports {
    OfService,
    OfServiceOrContainer,
    /// Those of the Service that clients call, which both sides must have too.
    OfRootService,
    /// Its backends are not Services.
    Unrelated,
}

/// How a header or mirror route can match a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Matching {
    /// No limit is known.
    Any,
    /// A `regex` must be RE2.
    Re2,
    /// Only by `exact`, in which `*` and `?` are wildcards.
    Wildcards,
}

/// An object that holds weights. Its name may be one that the controller makes up.
pub struct PatchTarget<'a> {
    pub kind: Kind<'a>,
    pub namespace: Namespace<'a>,
    pub name: String,
    /// The field that leads to it. Targets in a row that share one are alternatives.
    pub field: Node<'a>,
}

impl PatchTarget<'_> {
    pub fn is(&self, object: Object) -> bool {
        object.is_named(self.kind, self.namespace, &self.name)
    }
}

impl<'a> From<Named<'a>> for PatchTarget<'a> {
    fn from(named: Named<'a>) -> Self {
        Self { kind: named.kind, namespace: named.namespace, name: named.name.to_owned(), field: named.field }
    }
}
