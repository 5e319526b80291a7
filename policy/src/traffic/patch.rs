//! The JSON Patches that carry out a split.

use super::needs::target;
use super::split::Split;
use crate::api::traffic::{Patch, Routing};
use crate::api::validate::Target;
use crate::model::Object;
use crate::model::rollout::{Canary, Rollout};
use crate::routers::{self, InUse, Operations, PatchTarget};

/// The objects that [`routing`] may patch.
pub(super) fn targets(canary: Canary) -> Vec<Target> {
    let routers = routers::used_by(canary);
    let named = named_targets(&routers)
        .into_iter()
        .map(|(_, named)| target(named.kind, named.namespace, Some(&named.name)));
    let selected = routers.iter().flat_map(|router| router.selected_kinds());
    named.chain(selected.map(|(kind, namespace)| target(kind, namespace, None))).collect()
}

pub(super) fn routing<'a>(rollout: Rollout<'a>, related: &[Object<'a>], split: &Split) -> Routing {
    let Some(canary) = rollout.canary().filter(|canary| canary.traffic_routing().is_some()) else {
        return Routing {
            patches: Vec::new(),
            skipped: vec!["there is no `trafficRouting`, so no route has weights".into()],
        };
    };
    let routers = routers::used_by(canary);
    let targets = named_targets(&routers);
    let mut routing = Routing { patches: Vec::new(), skipped: unsupported(canary, &routers) };
    for &object in related {
        let naming = targets.iter().find(|(_, target)| target.is(object)).map(|(router, _)| *router);
        let Some(router) = naming.or_else(|| routers.iter().find(|router| router.selects(object))) else {
            continue;
        };
        let mut operations = Operations::default();
        match router.patch(object, split, &mut operations) {
            Ok(()) => routing.patches.push(Patch { object: object.id(), operations: operations.into_json() }),
            Err(cause) => routing.skipped.push(format!("{object} was not patched: {cause}")),
        }
    }
    for alternatives in targets.chunk_by(|(_, a), (_, b)| a.field.is(b.field)) {
        if !alternatives.iter().any(|(_, target)| related.iter().any(|object| target.is(*object))) {
            let (_, target) = &alternatives[0];
            routing.skipped.push(format!("{} `{}` was not found", target.kind.name, target.name));
        }
    }
    routing.skipped.dedup();
    routing
}

fn named_targets<'r, 'a>(routers: &'r [InUse<'a>]) -> Vec<(&'r InUse<'a>, PatchTarget<'a>)> {
    let of = |router: &'r InUse<'a>| {
        router.patch_targets().into_iter().flatten().map(move |target| (router, target))
    };
    routers.iter().flat_map(of).collect()
}

fn unsupported(canary: Canary, routers: &[InUse]) -> Vec<String> {
    let known = routers.iter().filter(|router| router.patch_targets().is_none()).map(InUse::to_string);
    let is_known =
        |name| routers.iter().any(|router| router.profile.is_plugin() && router.profile.key.name() == name);
    let plugins = canary.0.at("trafficRouting.plugins").fields().filter(|(name, _)| !is_known(*name));
    let names = known.chain(plugins.map(|(name, _)| format!("the plugin `{name}`")));
    names.map(|name| format!("there are no patches for {name}")).collect()
}
