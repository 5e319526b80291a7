//! Ends a canary, by promoting or rejecting it.

use super::actions::{Actions, Turn};
use super::inventory::{Inventory, is_entrance};
use super::variant::{Variant, added_for};
use super::workload::{Workload, with_live_selector};
use super::{routes, status};
use crate::api::InvalidInput;
use crate::api::traffic::Outcome;
use crate::model::{Kind, Object};
use crate::traffic::number::count;

pub(super) fn promote<'a>(
    workloads: &[Workload<'a>],
    inventory: &Inventory<'a>,
    is_forced: bool,
    actions: &mut Actions,
) -> Result<Vec<Outcome>, InvalidInput> {
    let mut outcomes = Vec::new();
    for workload in workloads {
        if let Some(canary) = status::running(Variant::Canary, workload, inventory)
            && let Some(fault) = status::fault_of(canary).filter(|_| !is_forced)
        {
            let message =
                format!("the canary is not healthy: {fault}. Wait, reject it, or promote with --force");
            return Err(InvalidInput::at(canary.at("status"), message));
        }
        let deployment = workload.promoted(actions)?;
        let replicas = count(workload.manifest.at("spec.replicas"))?.unwrap_or(workload.replicas);
        if replicas == 0 && !workload.services.is_empty() && added_for(workload, inventory).next().is_some() {
            let message = "with no replicas, promotion would send the canary's traffic to no pods";
            return Err(InvalidInput::at(workload.manifest.at("spec.replicas"), message));
        }
        actions.roll_out(&deployment, "the new version becomes stable");
        outcomes.push(workload.outcome(replicas));
    }
    for &manifest in inventory.manifests.iter().filter(|manifest| !manifest.is(Kind::DEPLOYMENT)) {
        apply_other(manifest, inventory.live_version(manifest), actions);
    }
    routes::rewrite_routes(inventory, None, actions)?;
    remove_leftovers(workloads, inventory, actions);
    Ok(outcomes)
}

pub(super) fn reject(
    workloads: &[Workload],
    inventory: &Inventory,
    actions: &mut Actions,
) -> Result<Vec<Outcome>, InvalidInput> {
    let mut outcomes = Vec::new();
    for workload in workloads {
        let stable = workload.live.map_or(0, |_| workload.replicas);
        if added_for(workload, inventory).next().is_none() {
            actions.note(format!("{} has no canary to reject", workload.manifest));
        } else if stable == 0 {
            let message =
                "the stable version has no pods to take the canary's traffic: restore them first, or promote";
            return Err(InvalidInput::at(workload.manifest.at("metadata.name"), message));
        }
        outcomes.push(workload.outcome(stable));
    }
    routes::rewrite_routes(inventory, None, actions)?;
    remove_leftovers(workloads, inventory, actions);
    Ok(outcomes)
}

/// Applies a manifest that is not a Deployment.
pub(super) fn apply_other(manifest: Object, live: Option<Object>, actions: &mut Actions) {
    let turn = match manifest.kind() {
        _ if manifest.is_secret() => {
            return actions
                .note(format!("{manifest} is left out, so that its values are not printed: apply it first"));
        }
        Kind::SERVICE => Turn::Services,
        _ if is_entrance(manifest) => Turn::Routes,
        _ => Turn::Support,
    };
    let value = with_live_selector(manifest, live, actions);
    actions.apply(turn, &value, "from the manifests");
}

/// Deletes what earlier phases added and this one does not apply.
pub(super) fn remove_leftovers(workloads: &[Workload], inventory: &Inventory, actions: &mut Actions) {
    for object in workloads.iter().flat_map(|workload| added_for(workload, inventory)) {
        let turn = match object.kind() {
            _ if actions.applies(object) => continue,
            Kind::TRAFFIC_SPLIT | Kind::HTTP_ROUTE | Kind::VIRTUAL_SERVICE => Turn::RemoveRoutes,
            Kind::SERVICE => Turn::RemoveServices,
            Kind::DEPLOYMENT => Turn::RemoveWorkloads,
            // Pods, ReplicaSets and endpoints inherit the label, and go with their owners.
            _ => continue,
        };
        actions.delete(turn, object);
    }
}
