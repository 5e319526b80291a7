//! The rules, one to a file, in a folder for each family.

/// Declares the rules of a family: one line each, naming the module that holds its `RULE`.
macro_rules! family {
    ($($rule:ident),* $(,)?) => {
        $(mod $rule;)*
        pub(super) const RULES: &[&super::Rule] = &[$(&$rule::RULE),*];
    };
}

mod context;
mod report;
mod rule;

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
mod nginx;
mod progress;
mod reference;
mod rollout;
mod routing;
mod service;
mod smi;
mod traefik;
mod update;
mod weight;

pub(crate) use context::Context;
pub(crate) use rule::Rule;

/// What nearly every rule imports.
mod prelude {
    pub(super) use super::{Context, Rule};
    pub(super) use crate::api::validate::Severity;
    pub(super) use crate::model::rollout::{Canary, Rollout};
    pub(super) use crate::model::{Kind, Namespace, Node, Object};
}

const FAMILIES: &[&[&Rule]] = &[
    alb::RULES,
    ambassador::RULES,
    analysis::RULES,
    apisix::RULES,
    appmesh::RULES,
    capacity::RULES,
    conflict::RULES,
    experiment::RULES,
    flagger::RULES,
    gateway::RULES,
    ignore::RULES,
    istio::RULES,
    nginx::RULES,
    progress::RULES,
    reference::RULES,
    rollout::RULES,
    routing::RULES,
    service::RULES,
    smi::RULES,
    traefik::RULES,
    update::RULES,
    weight::RULES,
];

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.iter().copied())
}
