//! The kinds that a host must be able to look up.

use crate::model::argocd::APPLICATION_SET;
use crate::model::autoscaler::LIMIT_RANGE;
use crate::model::{Kind, Resource, flux, selecting};
use crate::routers;

/// Those that belong to no router.
const GENERAL: &[(Kind, &str)] = &[
    (Kind::CONFIG_MAP, "configmaps"),
    (LIMIT_RANGE, "limitranges"),
    (Kind::NAMESPACE, "namespaces"),
    (Kind::POD_TEMPLATE, "podtemplates"),
    (Kind::SERVICE, "services"),
    (Kind::DAEMON_SET, "daemonsets"),
    (Kind::DEPLOYMENT, "deployments"),
    (Kind::REPLICA_SET, "replicasets"),
    (Kind::HPA, "horizontalpodautoscalers"),
    (Kind::STORAGE_CLASS, "storageclasses"),
    (Kind::ANALYSIS_TEMPLATE, "analysistemplates"),
    (Kind::APPLICATION, "applications"),
    (APPLICATION_SET, "applicationsets"),
    (Kind::CLUSTER_ANALYSIS_TEMPLATE, "clusteranalysistemplates"),
    (Kind::ROLLOUT, "rollouts"),
    (Kind::FLAGGER_CANARY, "canaries"),
    (Kind::METRIC_TEMPLATE, "metrictemplates"),
    (Kind::SCALED_OBJECT, "scaledobjects"),
    (flux::HELM_RELEASE, "helmreleases"),
    (flux::KUSTOMIZATION, "kustomizations"),
];

/// Every kind that [`validate::references`](crate::validate::references) can ask for, each once.
///
/// An autoscaler also asks for its target, which may be of any kind.
pub fn kinds() -> Vec<Resource> {
    let mut kinds = Vec::from_iter(GENERAL.iter().map(|&(kind, plural)| Resource { kind, plural }));
    kinds.extend(selecting::KINDS.iter().map(|kind| kind.resource));
    for routing in routers::kinds() {
        if !kinds.contains(&routing.resource) {
            kinds.push(routing.resource);
        }
    }
    kinds
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collect::Collect;

    #[test]
    fn each_kind_is_listed_once_with_its_plural() {
        let kinds = kinds();
        assert_eq!(
            kinds.iter().map(|known| (known.kind.group, known.kind.name)).into_set().len(),
            kinds.len()
        );
        for Resource { kind, plural } in kinds {
            let stem = kind.name.trim_end_matches('y').to_lowercase();
            assert!(plural.starts_with(&stem) && plural.ends_with('s'), "{plural}");
        }
    }
}
