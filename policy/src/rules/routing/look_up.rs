//! Finds the routing objects of the subject among those that were given.

use std::rc::Rc;

use crate::routers::ingress::Ingress;
use crate::routers::{self, InUse, Profile, Weighted};
use crate::rules::prelude::*;

impl<'a> Context<'a> {
    /// The given objects that the subject names for one router, each once, with the field that names it.
    pub(in crate::rules) fn objects_of(&self, profile: &Profile) -> Vec<(Node<'a>, Object<'a>)> {
        let routers = self.routers();
        let router = routers.iter().find(|router| router.profile == profile);
        router.map_or_else(Vec::new, |router| router.given_objects(&self.given))
    }

    pub(in crate::rules) fn ingresses_of(&self, profile: &Profile) -> Vec<(Node<'a>, Ingress<'a>)> {
        self.objects_of(profile).into_iter().map(|(field, object)| (field, Ingress(object))).collect()
    }

    /// The given objects of a kind in the subject's namespace that it names for no router.
    pub(in crate::rules) fn unlisted(&self, kind: Kind) -> Vec<Object<'a>> {
        let named = routers::routing_objects(&self.routers()).into_iter().filter(|named| named.kind == kind);
        let mut seen = named.map(|named| named.name).into_set();
        let mut others = self.related(kind);
        others.retain(|other| {
            other.namespace().may_be(self.subject().namespace()) && seen.insert(other.name())
        });
        others
    }

    /// Each given object in which a router of the subject sets the weights of backends.
    pub(in crate::rules) fn weighted_objects(&mut self) -> Rc<Vec<Weighted<'a>>> {
        if self.shared.weighted.is_none() {
            let found = Vec::from_iter(self.routers().iter().flat_map(|router| self.weighted_by(router)));
            self.shared.weighted = Some(found.into());
        }
        self.shared.weighted.clone().unwrap_or_default()
    }

    fn weighted_by(&self, router: &InUse<'a>) -> Vec<Weighted<'a>> {
        let weighted = |(field, named)| {
            let object = router.route_holder(named, &self.given)?;
            Some(Weighted { routes: router.routes_in(object)?, router: router.clone(), field, object })
        };
        router.given_objects(&self.given).into_iter().filter_map(weighted).collect()
    }
}
