//! The objects that a pod's spec names.

use super::{Kind, Named, Node};

const SERVICE_ACCOUNT: Kind = Kind::new("", "ServiceAccount");

/// The paths to names from a pod's spec. `*` stands for each item of a list.
const IN_POD: &[(Kind, &str)] = &[
    (Kind::CONFIG_MAP, "volumes*configMap.name"),
    (Kind::CONFIG_MAP, "volumes*projected.sources*configMap.name"),
    (Kind::SECRET, "volumes*secret.secretName"),
    (Kind::SECRET, "volumes*projected.sources*secret.name"),
    (Kind::SECRET, "volumes*csi.nodePublishSecretRef.name"),
    (Kind::SECRET, "imagePullSecrets*name"),
    (Kind::VOLUME_CLAIM, "volumes*persistentVolumeClaim.claimName"),
    (SERVICE_ACCOUNT, "serviceAccountName"),
    (SERVICE_ACCOUNT, "serviceAccount"),
];

/// The same from a container.
const IN_CONTAINER: &[(Kind, &str)] = &[
    (Kind::CONFIG_MAP, "env*valueFrom.configMapKeyRef.name"),
    (Kind::CONFIG_MAP, "envFrom*configMapRef.name"),
    (Kind::SECRET, "env*valueFrom.secretKeyRef.name"),
    (Kind::SECRET, "envFrom*secretRef.name"),
];

/// Every ConfigMap, Secret, claim and ServiceAccount that `spec` names.
pub fn names<'a>(spec: Node<'a>) -> Vec<Named<'a>> {
    let containers = ["initContainers", "containers"].into_iter().flat_map(|list| spec.get(list).items());
    let mut names = Vec::new();
    for (start, paths) in containers.map(|container| (container, IN_CONTAINER)).chain([(spec, IN_POD)]) {
        for (kind, path) in paths {
            visit(start, path, &mut |field| names.extend(Named::by(*kind, field)));
        }
    }
    names
}

/// Whether a pod may start without the object that `name`, one of [`names`], refers to.
pub fn is_optional(name: Node) -> bool {
    name.parent().get("optional").is_true() || name.parent().parent().key() == Some("imagePullSecrets")
}

fn visit<'a>(start: Node<'a>, path: &'a str, found: &mut dyn FnMut(Node<'a>)) {
    match path.split_once('*') {
        Some((list, rest)) => start.at(list).items().for_each(|item| visit(item, rest, found)),
        None => found(start.at(path)),
    }
}
