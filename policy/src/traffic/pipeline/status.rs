//! What the live objects say of a canary under way.

use super::actions::Actions;
use super::inventory::{Inventory, is_ours};
use super::legs;
use super::options::Router;
use super::variant::{Variant, added_for};
use super::workload::Workload;
use crate::api::traffic::Outcome;
use crate::model::{Kind, Object};

pub(super) fn status<'a>(
    workload: &Workload<'a>,
    inventory: &Inventory<'a>,
    actions: &mut Actions,
) -> Outcome {
    let outcome = workload.outcome(workload.live.map_or(0, |_| workload.replicas));
    let Some(canary) = running(Variant::Canary, workload, inventory) else { return outcome };
    let pods = |variant| running(variant, workload, inventory).map_or(0, wanted_pods);
    let (canary_replicas, baseline_replicas) = (pods(Variant::Canary), pods(Variant::Baseline));
    let all = f64::from(outcome.stable_replicas) + f64::from(canary_replicas) + f64::from(baseline_replicas);
    let by_pods = (Router::Pods, 100.0 * f64::from(canary_replicas) / all.max(1.0));
    let (router, canary_percent) = routing(workload, inventory).unwrap_or(by_pods);
    actions.note(format!("{canary} has the router `{}`", router.word()));
    if let Some(fault) = fault_of(canary) {
        actions.wait(canary.id(), fault);
    }
    Outcome { canary_replicas, baseline_replicas, canary_percent, ..outcome }
}

/// The Deployment of a variant that an earlier phase started.
pub(super) fn running<'a>(
    variant: Variant,
    workload: &Workload<'a>,
    inventory: &Inventory<'a>,
) -> Option<Object<'a>> {
    let found = inventory.find_live(Kind::DEPLOYMENT, workload.namespace, &variant.of(workload.name()));
    found.filter(|deployment| is_ours(*deployment))
}

/// Why a Deployment has not rolled out. One that did not come from a cluster has no status to go by.
pub(super) fn fault_of(deployment: Object) -> Option<String> {
    let status = deployment.at("status");
    let count = |key| status.get(key).int().unwrap_or(0);
    let (wanted, available) = (i64::from(wanted_pods(deployment)), count("availableReplicas"));
    if !status.exists() && !deployment.is_live() {
        None
    } else if wanted == 0 {
        Some("it has no pods".to_owned())
    } else if available < wanted {
        Some(format!("{available} of its {wanted} pods are available"))
    } else if count("observedGeneration") < deployment.at("metadata.generation").int().unwrap_or(0)
        || count("updatedReplicas") < count("replicas")
    {
        Some("its pods are not all of its latest version".to_owned())
    } else {
        None
    }
}

fn wanted_pods(deployment: Object) -> u32 {
    deployment.at("spec.replicas").int().map_or(1, |pods| pods.try_into().unwrap_or(0))
}

/// The router that leads to the canary's own Service, and the percentage that it sends there.
pub(super) fn routing<'a>(workload: &Workload<'a>, inventory: &Inventory<'a>) -> Option<(Router, f64)> {
    let added = || added_for(workload, inventory);
    let suffix = Variant::Canary.of("");
    added().filter(|object| object.is(Kind::SERVICE)).find_map(|service| {
        let root = service.name().strip_suffix(&suffix)?;
        let users = inventory.routes_by_backend.get(service.name()).iter().copied();
        let mut routes = added().chain(users.filter(|route| route.namespace().may_be(workload.namespace)));
        routes.find_map(|route| {
            let share = weights(route).iter().find_map(|list| share_of_canary(root, list))?;
            Some((Router::of(route), share))
        })
    })
}

fn weights(route: Object<'_>) -> Vec<Vec<(Option<&str>, i64)>> {
    if route.is(Kind::TRAFFIC_SPLIT) {
        let backends = route.at("spec.backends").items();
        return vec![
            backends.map(|it| (it.get("service").text(), it.get("weight").int().unwrap_or(0))).collect(),
        ];
    }
    let lists = legs::lists(route).into_iter();
    lists.map(|(_, legs)| legs.iter().map(|leg| (leg.service, leg.weight)).collect()).collect()
}

/// Of the traffic for `root` and its copies.
fn share_of_canary(root: &str, list: &[(Option<&str>, i64)]) -> Option<f64> {
    let weight = |suffix: &str| {
        let named = list.iter().filter(|(name, _)| name.and_then(|it| it.strip_prefix(root)) == Some(suffix));
        named.map(|(_, weight)| *weight as f64).reduce(|a, b| a + b)
    };
    let all: f64 = ["", "-stable", "-canary", "-baseline"].into_iter().filter_map(weight).sum();
    Some(100.0 * weight("-canary")? / all.max(1.0))
}
