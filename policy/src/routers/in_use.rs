//! The routers of one Rollout.

use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use super::{ALL, Profile, Route, Router};
use crate::model::rollout::Canary;
use crate::model::{Named, Node, Object};

/// A router as one Rollout configures it.
#[derive(Clone)]
pub struct InUse<'a> {
    pub profile: &'static Profile,
    view: Rc<dyn Router<'a> + 'a>,
}

/// An object in which a router sets the weights of backends.
#[derive(Clone)]
pub struct Weighted<'a> {
    pub router: InUse<'a>,
    /// The field of the Rollout that leads to it.
    pub field: Node<'a>,
    pub object: Object<'a>,
    pub routes: Vec<Route<'a>>,
}

/// The routers that a Rollout uses, which may be several.
pub fn used_by(canary: Canary<'_>) -> Vec<InUse<'_>> {
    if canary.traffic_routing().is_none() {
        return Vec::new();
    }
    ALL.iter().filter_map(|profile| profile.in_use(canary)).collect()
}

/// The objects that a Rollout names for all of these routers.
pub fn routing_objects<'a>(routers: &[InUse<'a>]) -> Vec<Named<'a>> {
    routers.iter().flat_map(|router| router.objects()).collect()
}

impl Profile {
    /// The router as this Rollout configures it, if it does.
    pub fn in_use<'a>(&'static self, canary: Canary<'a>) -> Option<InUse<'a>> {
        Some(InUse { profile: self, view: (self.read)(self.settings(canary)?) })
    }
}

impl<'a> Deref for InUse<'a> {
    type Target = dyn Router<'a> + 'a;

    fn deref(&self) -> &Self::Target {
        &*self.view
    }
}

impl fmt::Display for InUse<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.profile.fmt(f)
    }
}

impl<'a> Weighted<'a> {
    pub fn owned(&self) -> impl Iterator<Item = &Route<'a>> {
        self.routes.iter().filter(|route| route.is_owned())
    }
}
