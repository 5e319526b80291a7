//! Argo Rollouts' traffic routers, one module each.
//!
//! A module holds a [`Profile`], the fixed facts about its router, and a view of a Rollout's settings
//! that implements [`Router`]. References, rules, patches and the schema go through those two.

pub mod alb;
pub mod ambassador;
pub mod apisix;
pub mod appmesh;
pub mod gateway;
pub mod istio;
pub mod nginx;
pub mod smi;
pub mod traefik;

mod common;
mod in_use;
mod profile;
mod router;

pub use common::*;
pub use in_use::{InUse, Weighted, routing_objects, used_by};
pub use profile::{Feature, Key, Profile, RoutingKind};
pub use router::Router;

use crate::model::Kind;

/// Every router. Those built into Argo Rollouts come before the plugins, and findings follow this order.
pub const ALL: &[&Profile] = &[
    istio::ISTIO,
    nginx::NGINX,
    alb::ALB,
    smi::SMI,
    traefik::TRAEFIK,
    ambassador::AMBASSADOR,
    apisix::APISIX,
    appmesh::APP_MESH,
    gateway::GATEWAY_API,
    istio::PLUGIN,
];

/// The kinds that routers read. One that several read comes up once for each.
pub fn kinds() -> impl Iterator<Item = &'static RoutingKind> {
    ALL.iter().flat_map(|profile| profile.kinds)
}

/// What the routers know of a kind, if any reads it.
pub fn kind(kind: Kind) -> Option<&'static RoutingKind> {
    kinds().find(|known| known.resource.kind.is(kind))
}

/// What nearly every router imports.
mod prelude {
    pub(super) use std::rc::Rc;

    pub(super) use super::common::*;
    pub(super) use super::{Feature, Key, Profile, Router, RoutingKind};
    pub(super) use crate::collect::Collect;
    pub(super) use crate::model::rollout::Canary;
    pub(super) use crate::model::{Given, Kind, Named, Namespace, Node, Object};
    pub(super) use crate::references::Needs;
    pub(super) use crate::releases::Behaviour;
    pub(super) use crate::schema::argo::Shape::{self, Bool, Int32, Int64, List, Struct, Text};
    pub(super) use crate::schema::argo::common::{NAMED, TEXT_MAP, TEXTS};
    pub(super) use crate::schema::argo::{field, required};
    pub(super) use crate::traffic::split::Split;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collect::Collect;

    #[test]
    fn each_router_has_its_own_key_and_plugins_come_last() {
        assert_eq!(ALL.iter().map(|profile| profile.key.name()).into_set().len(), ALL.len());
        assert!(ALL.is_sorted_by_key(|profile| profile.is_plugin()));
    }
}
