//! Looks for objects that an account may well have no right to see.

use std::sync::Arc;

use anyhow::Result;
use rollguard_manifests::Manifests;

use crate::{Cluster, Error, Filter, Query, manifest};

impl Cluster {
    /// The objects that match `query` and a label selector, or `None` if the server refuses to say.
    pub fn search(&mut self, query: &Query, labels: Option<&str>) -> Result<Option<Manifests>> {
        let Self { runtime, client, discovery, .. } = self;
        let Query { group, kind, namespace, name } = query.clone();
        let answer = runtime.block_on(async {
            let resource = discovery.resource(&group, &kind, None).await?;
            match (namespace, name, labels.map(str::to_owned)) {
                (Some(namespace), Some(name), None) => {
                    client.get(&resource, Some(&namespace), &name).await.map(Vec::from_iter)
                }
                (namespace, name, labels) => {
                    client.list(&resource, &Filter { namespace, name, labels }).await
                }
            }
        });
        match answer {
            Ok(objects) => Ok(Some(objects.iter().map(manifest).map(Arc::new).collect())),
            Err(Error::Forbidden(_) | Error::Refused { .. } | Error::NotServed { .. }) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}
