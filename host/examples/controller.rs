//! A controller that keeps each Rollout's HTTPRoute at the weights that the policy works out.
//!
//! It serves the namespace of the current kubeconfig context, or of its pod:
//!
//! ```sh
//! cargo run --example controller
//! ```

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams, TypeMeta};
use kube::runtime::controller::{Action, Controller};
use kube::runtime::watcher::Config;
use kube::{Api, Client};
use rollguard::Policy;

/// How soon a route that someone else has edited is put right.
const RESYNC: Duration = Duration::from_secs(30);
const RETRY: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Kube(#[from] kube::Error),
    #[error(transparent)]
    Policy(#[from] rollguard::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

struct Context {
    policy: Policy,
    replica_sets: Kind,
    routes: Kind,
}

/// The objects of one kind. The policy reads JSON, so they need no Rust types.
struct Kind {
    resource: ApiResource,
    api: Api<DynamicObject>,
}

impl Kind {
    fn new(client: &Client, group: &str, version: &str, kind: &str) -> Self {
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind));
        Self { api: Api::default_namespaced_with(client.clone(), &resource), resource }
    }

    async fn list(&self) -> Result<Vec<String>, Error> {
        let ApiResource { api_version, kind, .. } = &self.resource;
        // The items of a list do not state their kind, and the policy needs it.
        let types = TypeMeta { api_version: api_version.clone(), kind: kind.clone() };
        let to_json = |item| serde_json::to_string(&DynamicObject { types: Some(types.clone()), ..item });
        let items = self.api.list(&ListParams::default()).await?;
        Ok(items.into_iter().map(to_json).collect::<Result<_, _>>()?)
    }
}

async fn reconcile(rollout: Arc<DynamicObject>, context: Arc<Context>) -> Result<Action, Error> {
    let Context { policy, replica_sets, routes } = &*context;
    let rollout = serde_json::to_string(&*rollout)?;

    // The policy passes over the objects that are not this Rollout's.
    let decision = policy.weights(&rollout, &replica_sets.list().await?, &[])?;
    let routing = policy.patches(&rollout, &routes.list().await?, &decision.split, &[])?;

    for patch in routing.patches.iter().filter(|patch| patch.operations != "[]") {
        let operations = Patch::<()>::Json(serde_json::from_str(&patch.operations)?);
        routes.api.patch(&patch.object.name, &PatchParams::default(), &operations).await?;
        println!("{}: canary {}: {}", patch.object.name, decision.split.canary, decision.reason);
    }
    Ok(Action::requeue(RESYNC))
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    let client = Client::try_default().await?;
    let rollouts = Kind::new(&client, "argoproj.io", "v1alpha1", "Rollout");
    let replica_sets = Kind::new(&client, "apps", "v1", "ReplicaSet");
    let routes = Kind::new(&client, "gateway.networking.k8s.io", "v1", "HTTPRoute");

    Controller::new_with(rollouts.api, Config::default(), rollouts.resource)
        .owns_with(replica_sets.api.clone(), replica_sets.resource.clone(), Config::default())
        .shutdown_on_signal()
        .run(
            reconcile,
            |_, _, _| Action::requeue(RETRY),
            Arc::new(Context { policy: Policy::new()?, replica_sets, routes }),
        )
        .for_each(async |result| {
            if let Err(error) = result {
                eprintln!("{:#}", anyhow::Error::from(error));
            }
        })
        .await;
    Ok(())
}
