//! Finds the routing objects of a Rollout among those that were given.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::routers::ingress::Ingress;
use crate::routers::istio::Istio;
use crate::routers::{self, Named, Route, Router, appmesh};
use crate::rules::prelude::*;

impl<'a> Context<'a> {
    pub(in crate::rules) fn find_named(&self, named: Named) -> Option<Object<'a>> {
        self.find(named.kind, named.namespace, named.name)
    }

    /// The given objects that a Rollout names for one router, each once, with the field that names it.
    pub(in crate::rules) fn objects_of(
        &self,
        router: Router,
        canary: Canary<'a>,
    ) -> Vec<(Node<'a>, Object<'a>)> {
        let mut seen = BTreeSet::new();
        let given = router
            .objects(canary)
            .into_iter()
            .filter_map(|named| Some((named.field, self.find_named(named)?)));
        given.filter(|(_, object)| seen.insert(object.number())).collect()
    }

    pub(in crate::rules) fn ingresses_of(
        &self,
        router: Router,
        canary: Canary<'a>,
    ) -> Vec<(Node<'a>, Ingress<'a>)> {
        self.objects_of(router, canary).into_iter().map(|(field, object)| (field, Ingress(object))).collect()
    }

    /// The given objects of a kind in the Rollout's namespace that it names for no router.
    pub(in crate::rules) fn unlisted(&self, kind: Kind, canary: Canary<'a>) -> Vec<Object<'a>> {
        let named = routers::routing_objects(canary).into_iter().filter(|(_, named)| named.kind == kind);
        let mut seen = named.map(|(_, named)| named.name).into_set();
        let mut others = self.related(kind);
        others.retain(|other| {
            other.namespace().may_be(canary.0.object().namespace()) && seen.insert(other.name())
        });
        others
    }

    /// Each given object in which a router of the subject sets the weights of backends.
    pub(in crate::rules) fn weighted_objects(&mut self) -> Rc<Vec<Weighted<'a>>> {
        if self.shared.weighted.is_none() {
            self.shared.weighted = Canary::of(self.subject()).map(|canary| self.weighted_by(canary).into());
        }
        self.shared.weighted.clone().unwrap_or_default()
    }

    fn weighted_by(&self, canary: Canary<'a>) -> Vec<Weighted<'a>> {
        let istio = Istio::of(canary);
        let routes = |object: Object<'a>| match &istio {
            Some(istio) if object.is(Kind::VIRTUAL_SERVICE) => istio.routes(object),
            _ => routers::routes(canary, object),
        };
        let mut found = Vec::new();
        for router in [Router::Istio, Router::Traefik, Router::Apisix, Router::AppMesh] {
            for (field, named) in self.objects_of(router, canary) {
                let object = match named.kind() {
                    Kind::DESTINATION_RULE => None,
                    appmesh::VIRTUAL_SERVICE => {
                        appmesh::virtual_router(named).and_then(|next| self.find_named(next))
                    }
                    _ => Some(named),
                };
                found.extend(object.map(|object| Weighted { router, field, object, routes: routes(object) }));
            }
        }
        found
    }
}

/// A routing object with its routes.
#[derive(Clone)]
pub(in crate::rules) struct Weighted<'a> {
    pub router: Router,
    /// The field of the Rollout that leads to it.
    pub field: Node<'a>,
    pub object: Object<'a>,
    pub routes: Vec<Route<'a>>,
}

impl<'a> Weighted<'a> {
    pub fn owned(&self) -> impl Iterator<Item = &Route<'a>> {
        self.routes.iter().filter(|route| route.is_owned())
    }
}
