//! Where the API server serves each kind.

use std::collections::HashMap;

use kube::api::ApiResource;
use kube::discovery::{self, ApiGroup, Scope};
use kube::error::DiscoveryError;

use super::{Client, Error};

/// One version of a kind.
#[derive(Clone, Debug)]
pub struct Resource {
    pub api: ApiResource,
    pub namespaced: bool,
}

/// Asks about a group only when it is needed, and once, so that a broken API elsewhere in the
/// cluster does not matter.
pub struct Discovery {
    client: Client,
    groups: HashMap<String, Option<ApiGroup>>,
}

impl Resource {
    /// A built-in, namespaced kind, for which there is no need to ask.
    pub fn built_in<K: kube::Resource<DynamicType = (), Scope = kube::core::NamespaceResourceScope>>() -> Self
    {
        Self { api: ApiResource::erase::<K>(&()), namespaced: true }
    }
}

impl Discovery {
    pub fn new(client: Client) -> Self {
        Self { client, groups: HashMap::new() }
    }

    /// The kind in `version` if that is served, and otherwise in the server's preferred version.
    pub async fn resource(
        &mut self,
        group: &str,
        kind: &str,
        version: Option<&str>,
    ) -> Result<Resource, Error> {
        let not_served = || Error::NotServed { group: group.to_owned(), kind: kind.to_owned() };
        let served = self.group(group).await?.ok_or_else(not_served)?;
        let versions = version.into_iter().chain(served.preferred_version()).chain(served.versions());
        let mut resources = versions.flat_map(|version| served.versioned_resources(version));
        let (api, capabilities) = resources.find(|(api, _)| api.kind == kind).ok_or_else(not_served)?;
        Ok(Resource { api, namespaced: capabilities.scope == Scope::Namespaced })
    }

    /// Every version in which the kind is served.
    pub async fn versions(&mut self, group: &str, kind: &str) -> Result<Vec<String>, Error> {
        let Some(served) = self.group(group).await? else { return Ok(Vec::new()) };
        let has_kind =
            |version: &&str| served.versioned_resources(version).iter().any(|(api, _)| api.kind == kind);
        Ok(served.versions().filter(has_kind).map(str::to_owned).collect())
    }

    async fn group(&mut self, name: &str) -> Result<Option<&ApiGroup>, Error> {
        if !self.groups.contains_key(name) {
            let ask = async {
                match discovery::group(&self.client.kube, name).await {
                    Err(kube::Error::Discovery(DiscoveryError::MissingApiGroup(_))) => Ok(None),
                    answer => answer.map(Some),
                }
            };
            let group = self.client.send(ask).await?;
            self.groups.insert(name.to_owned(), group);
        }
        Ok(self.groups[name].as_ref())
    }
}
