//! Keeps each release's state in a Lease beside its workload, for the next watcher to take up.
//!
//! A Lease, because the right to write one gives no hold on what a cluster runs, and because the
//! workload can own it, so that it goes when the workload does.

use std::collections::HashMap;

use k8s_openapi::api::coordination::v1::Lease;
use kube::api::{Patch, PatchParams};
use rollguard_runtime::ObjectId;
use serde_json::json;

use super::sources::Scope;
use rollguard_cluster::{Client, Error, Filter, Resource};

const NAME_PREFIX: &str = "rollguard-";
const LABEL: &str = "app.kubernetes.io/managed-by";
const MANAGER: &str = "rollguard";
const ANNOTATION: &str = "rollguard/progress-state";

/// The saved states, by the [`place`] of their workloads.
pub async fn load(client: &Client, scope: &Scope) -> Result<HashMap<String, String>, Error> {
    let filter = Filter {
        namespace: scope.namespace.clone(),
        name: scope.uid.as_ref().map(|uid| format!("{NAME_PREFIX}{uid}")),
        labels: Some(format!("{LABEL}={MANAGER}")),
    };
    let leases = client.list(&Resource::built_in::<Lease>(), &filter).await?;
    let states = leases.into_iter().filter_map(|lease| {
        let uid = lease.metadata.name?.strip_prefix(NAME_PREFIX)?.to_owned();
        Some((
            place(lease.metadata.namespace.as_deref(), &uid),
            lease.metadata.annotations?.remove(ANNOTATION)?,
        ))
    });
    Ok(states.collect())
}

/// The key in what [`load`] returns. A Lease speaks only for a workload in its own namespace.
pub fn place(namespace: Option<&str>, uid: &str) -> String {
    format!("{}/{uid}", namespace.unwrap_or_default())
}

/// Of two watchers the later write wins. Both saw the same changes, so either state will do.
pub async fn save(client: &Client, workload: &ObjectId, uid: &str, state: &str) -> Result<(), Error> {
    let name = format!("{NAME_PREFIX}{uid}");
    let owner =
        json!({"apiVersion": workload.api_version, "kind": workload.kind, "name": workload.name, "uid": uid});
    let lease = json!({
        "apiVersion": "coordination.k8s.io/v1",
        "kind": "Lease",
        "metadata": {
            "name": name,
            "labels": {LABEL: MANAGER},
            "annotations": {ANNOTATION: state},
            "ownerReferences": [owner],
        },
    });
    let api = client.api(&Resource::built_in::<Lease>(), workload.namespace.as_deref());
    client.send(api.patch(&name, &PatchParams::apply(MANAGER).force(), &Patch::Apply(lease))).await.map(drop)
}
