//! What a watcher does to the cluster about a stall. Each is safe to repeat, and to race.

use http::StatusCode;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Event;
use kube::api::{DynamicObject, Patch, PatchParams, PostParams};
use rollguard_runtime::progress::Verdict;
use serde_json::json;

use rollguard_cluster::{Client, Error, Resource};

/// Leaves room for a suffix within the 253 characters of a name.
const LONGEST_STEM: usize = 220;

#[derive(Clone, Copy)]
pub enum Occasion {
    Stall,
    Abort,
}

/// Records an Event. Its name comes from the stall, so a second watcher finds it already there.
pub async fn announce(
    client: &Client,
    verdict: &Verdict,
    uid: &str,
    occasion: Occasion,
    now: Timestamp,
) -> Result<(), Error> {
    let (reason, suffix, lead) = match occasion {
        Occasion::Stall => ("ReleaseStalled", "stalled", ""),
        Occasion::Abort => ("ReleaseAborted", "aborted", "aborted: "),
    };
    let workload = &verdict.object;
    let stem = workload.name[..workload.name.floor_char_boundary(LONGEST_STEM)].trim_end_matches(['.', '-']);
    let name = format!("{stem}.{suffix}-{}", verdict.stall_id.as_deref().unwrap_or_default());
    let now = format!("{now:.0}");
    let resource = Resource::built_in::<Event>();
    let event = DynamicObject::new(&name, &resource.api).data(json!({
        "type": "Warning",
        "reason": reason,
        "message": format!("{lead}{}", verdict.reason),
        "involvedObject": {
            "apiVersion": workload.api_version, "kind": workload.kind,
            "namespace": workload.namespace, "name": workload.name, "uid": uid,
        },
        "source": {"component": "rollguard"},
        "count": 1,
        "firstTimestamp": now,
        "lastTimestamp": now,
    }));
    let api = client.api(&resource, workload.namespace.as_deref());
    match client.send(api.create(&PostParams::default(), &event)).await {
        Err(error) if error.has_code(StatusCode::CONFLICT) => Ok(()),
        result => result.map(drop),
    }
}

/// Sets `status.abort`, as `kubectl argo rollouts abort` does, but only on the very version of the
/// Rollout that was judged. Returns the aborted Rollout, or `None` if it has changed since.
pub async fn abort(
    client: &Client,
    resource: &Resource,
    judged: &DynamicObject,
) -> Result<Option<DynamicObject>, Error> {
    let (Some(name), Some(version)) = (&judged.metadata.name, &judged.metadata.resource_version) else {
        return Ok(None);
    };
    let patch = Patch::Merge(json!({"metadata": {"resourceVersion": version}, "status": {"abort": true}}));
    let options = PatchParams { field_manager: Some("rollguard".to_owned()), ..Default::default() };
    let api = client.api(resource, judged.metadata.namespace.as_deref());
    match client.send(api.patch_status(name, &options, &patch)).await {
        Err(error) if error.has_code(StatusCode::CONFLICT) => Ok(None),
        result => result.map(Some),
    }
}
