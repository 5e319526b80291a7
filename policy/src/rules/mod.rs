//! The rules, one to a file, in a folder for each family.

pub(crate) mod groups;

mod conformance;
mod context;
mod family;
mod header;
mod newer;
mod owner;
mod rejection;
mod report;
mod rule;
mod spelling;

mod alb;
mod ambassador;
mod analysis;
mod apisix;
mod appmesh;
mod capacity;
mod conflict;
mod experiment;
mod flagger;
mod gateway;
mod ignore;
mod istio;
mod kustomize;
mod nginx;
mod object;
mod progress;
mod reference;
mod rollout;
mod routing;
mod running;
mod service;
mod smi;
mod traefik;
mod update;
mod weight;

pub(crate) use context::Context;
use family::Family;
pub(crate) use rejection::is_rejection;
pub(crate) use rule::Rule;

/// What nearly every rule imports.
mod prelude {
    pub(super) use super::{Context, Rule};
    pub(super) use crate::api::validate::Severity;
    pub(super) use crate::collect::Collect;
    pub(super) use crate::model::rollout::{Canary, Rollout};
    pub(super) use crate::model::{Kind, Namespace, Node, Object};
    pub(super) use crate::releases::Behaviour;
}

const FAMILIES: &[Family] = &[
    alb::FAMILY,
    ambassador::FAMILY,
    analysis::FAMILY,
    apisix::FAMILY,
    appmesh::FAMILY,
    capacity::FAMILY,
    conflict::FAMILY,
    experiment::FAMILY,
    flagger::FAMILY,
    gateway::FAMILY,
    ignore::FAMILY,
    istio::FAMILY,
    kustomize::FAMILY,
    nginx::FAMILY,
    progress::FAMILY,
    reference::FAMILY,
    rollout::FAMILY,
    routing::FAMILY,
    running::FAMILY,
    service::FAMILY,
    smi::FAMILY,
    traefik::FAMILY,
    update::FAMILY,
    weight::FAMILY,
    object::FAMILY,
];

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.rules.iter().copied())
}
