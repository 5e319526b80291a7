//! What another tool's canary leaves behind.

use super::inventory::Inventory;
use super::workload::Workload;
use crate::api::InvalidInput;
use crate::model::{Kind, Object};

/// Azure/k8s-deploy puts this on each Deployment that it makes.
const AZURE_LABEL: &str = "workflow/version";

/// Azure/k8s-deploy keeps the stable pods in `NAME-stable`. Beside that, a release would pass for the first.
pub(super) fn refuse_other_tools(workload: &Workload, inventory: &Inventory) -> Result<(), InvalidInput> {
    let name = workload.name();
    let is_theirs = |suffix, found: Object| {
        found.label(AZURE_LABEL).exists()
            || found.at("spec.selector.matchLabels").get(AZURE_LABEL).exists()
            || suffix == "stable" && workload.live.is_none()
    };
    let found = ["stable", "canary", "baseline"].into_iter().find_map(|suffix| {
        let found = inventory.find_live(Kind::DEPLOYMENT, workload.namespace, &format!("{name}-{suffix}"))?;
        let is_wanted =
            inventory.manifests_by_name.get(found.name()).iter().any(|it| it.is(Kind::DEPLOYMENT));
        (!is_wanted && is_theirs(suffix, found)).then_some(found)
    });
    let Some(found) = found else { return Ok(()) };
    let message = format!(
        "{found} is from another tool, such as Azure/k8s-deploy. To take over: (1) promote or reject its \
         canary with that tool; (2) apply the stable version as Deployment `{name}`, and wait for its pods; \
         (3) delete any TrafficSplit `SERVICE-workflow-rollout`; (4) delete the Services and Deployments \
         whose names it ended with -stable, -canary or -baseline"
    );
    Err(InvalidInput::at(found.at("metadata.name"), message))
}
