//! Answers many queries from a few lists.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use rollguard_manifests::Manifests;

use crate::{Cluster, Error, Filter, Query, Resource, manifest};

/// With more namespaces than this, one list of the whole cluster is quicker.
const FEW_NAMESPACES: usize = 4;

/// Each list that was asked for, by group, kind and namespace: its objects, or why it was refused.
pub(crate) type Lists = HashMap<(String, String, Option<String>), Result<Manifests, String>>;

impl Cluster {
    /// At least the objects that match `queries`, from lists that are each read once. A kind that cannot be
    /// read is passed over. Where it may not be listed in every namespace, `home` stands in for them all.
    pub fn fetch_in_bulk(&mut self, queries: &[Query], home: &str) -> Result<Manifests> {
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        queries.iter().for_each(|query| by_kind.entry((&query.group, &query.kind)).or_default().push(query));
        let (mut found, mut unanswered) = (Manifests::new(), Vec::new());
        for ((group, kind), queries) in by_kind {
            match self.runtime.block_on(self.discovery.resource(group, kind, None)) {
                // Only an autoscaler's mistaken target leads here, and that is no reason to read them all.
                Ok(_) if kind == "Secret" => {}
                Ok(resource) => unanswered.extend(self.answer(&resource, &queries, home, &mut found)?),
                Err(_) => unanswered.extend(queries.into_iter().cloned()),
            }
        }
        // A role may allow a get where it allows no list.
        found.extend(self.read(&unanswered, |unreadable, query, error| match error {
            Error::NotServed { .. } => Ok(()),
            Error::Forbidden(_) | Error::Refused { .. } => {
                unreadable.entry(query.kind.clone()).or_insert_with(|| error.to_string());
                Ok(())
            }
            _ => Err(error),
        })?);
        Ok(found)
    }

    /// Whether the server is known not to have this kind.
    pub fn lacks_kind(&mut self, group: &str, kind: &str) -> bool {
        matches!(
            self.runtime.block_on(self.discovery.resource(group, kind, None)),
            Err(Error::NotServed { .. })
        )
    }

    /// Adds to `found` the lists that answer these queries of one kind, and returns the other queries.
    fn answer(
        &mut self,
        resource: &Resource,
        queries: &[&Query],
        home: &str,
        found: &mut Manifests,
    ) -> Result<Vec<Query>> {
        let scope = |query: &Query| query.namespace.clone().filter(|_| resource.namespaced);
        let mut scopes: BTreeSet<_> = queries.iter().map(|query| scope(query)).collect();
        let is_wide = scopes.contains(&None)
            || scopes.len() > FEW_NAMESPACES
            || self.lists.contains_key(&key(resource, None));
        let everywhere = if is_wide { Some(self.listed(resource, None)?) } else { None };
        let mut answered = BTreeSet::new();
        let start = found.len();
        if let Some(Ok(all)) = everywhere {
            found.extend(all);
            answered = scopes;
        } else {
            let asks_for_all = scopes.remove(&None) && resource.namespaced;
            scopes.extend(asks_for_all.then(|| Some(home.to_owned())));
            for namespace in scopes {
                if let Ok(objects) = self.listed(resource, namespace.as_deref())? {
                    found.extend(objects);
                    answered.insert(namespace);
                }
            }
            if let Some(Err(why)) = everywhere.filter(|_| asks_for_all && !answered.is_empty()) {
                let reason = format!("those outside `{home}`: {why}");
                self.unreadable.entry(resource.api.kind.clone()).or_insert(reason);
            }
        }
        let ids = found[start..].iter().map(|object| &object.id);
        let names: HashSet<_> =
            ids.flat_map(|id| [(id.namespace.clone(), &id.name), (None, &id.name)]).collect();
        let (answered, others): (Vec<_>, Vec<_>) =
            queries.iter().copied().cloned().partition(|query| answered.contains(&scope(query)));
        let is_absent =
            |query: &Query| query.name.as_ref().is_some_and(|name| !names.contains(&(scope(query), name)));
        self.absent.extend(answered.into_iter().filter(is_absent));
        Ok(others)
    }

    fn listed(&mut self, resource: &Resource, namespace: Option<&str>) -> Result<Result<Manifests, String>> {
        let key = key(resource, namespace);
        if !self.lists.contains_key(&key) {
            let filter = Filter { namespace: key.2.clone(), ..Filter::default() };
            let list = match self.runtime.block_on(self.client.list(resource, &filter)) {
                Ok(objects) => Ok(objects.into_iter().map(|object| Arc::new(manifest(&object))).collect()),
                Err(error @ (Error::Forbidden(_) | Error::Refused { .. })) => Err(error.to_string()),
                Err(error) => return Err(error.into()),
            };
            self.lists.insert(key.clone(), list);
        }
        Ok(self.lists[&key].clone())
    }
}

fn key(resource: &Resource, namespace: Option<&str>) -> (String, String, Option<String>) {
    (resource.api.group.clone(), resource.api.kind.clone(), namespace.map(str::to_owned))
}
