//! The Gateway API: the rules that a Rollout owns through its plugin.

use super::Backends;
use crate::model::rollout::Canary;
use crate::model::{Kind, Object};
use crate::routers::gateway::{self, Plugin, Route, RouteRule};
use crate::routers::{Backend, Role};

pub(super) const MOST_WEIGHT: u32 = gateway::Backend::MAX_WEIGHT as u32;

/// The rules that split between the two sides; `None` if `object` is not a route of this Rollout.
pub(super) fn owned_rules<'a>(canary: Canary<'a>, object: Object<'a>) -> Option<Vec<Backends<'a>>> {
    let (plugin, route) = (Plugin::of(canary)?, Route::of(object)?);
    plugin.claim_on(route)?;
    let (stable, new) = plugin.stable_and_canary().unwrap_or_default();
    let backend = |reference: gateway::Backend<'a>| {
        let is_local =
            reference.kind() == Kind::SERVICE && reference.namespace().may_be(canary.0.object().namespace());
        let role = match reference.name().filter(|_| is_local) {
            Some(name) if name == stable => Role::Stable,
            Some(name) if name == new => Role::Canary,
            _ => Role::Other,
        };
        Backend { node: reference.0, name: reference.0.get("name"), port: reference.0.get("port"), role }
    };
    let backends = |rule: RouteRule<'a>| Backends {
        route: rule.0,
        list: rule.0.get("backendRefs"),
        items: rule.backends().map(backend).collect(),
    };
    // A rule with one side alone sends it everything on purpose, and a weight of 0 would break it.
    let has = |rule: &Backends, role| rule.items.iter().any(|backend| backend.role == role);
    let rules = plugin.weighted_rules(route).into_iter().map(backends);
    Some(rules.filter(|rule| has(rule, Role::Stable) && has(rule, Role::Canary)).collect())
}
