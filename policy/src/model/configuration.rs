//! ConfigMaps and Secrets, as the pods that read them see them.

use super::{Kind, Named, Node, Object};

pub const KINDS: [Kind; 2] = [Kind::CONFIG_MAP, Kind::SECRET];

/// One place where a pod reads a ConfigMap or a Secret.
#[derive(Clone, Copy, Debug)]
pub struct Reading<'a> {
    pub source: Named<'a>,
    /// `None` if it reads every key.
    pub key: Option<&'a str>,
    /// Whether the pod starts without it.
    pub is_optional: bool,
}

impl<'a> Reading<'a> {
    /// Those of a pod template's variables and volumes.
    pub fn all(template: Node<'a>) -> Vec<Self> {
        let spec = template.get("spec");
        let mut readings = Vec::new();
        let mut add = |kind, name: Node<'a>| {
            let Some(source) = Named::by(kind, name) else { return };
            let holder = name.parent();
            let reading = |key| Self { source, key, is_optional: holder.get("optional").is_true() };
            match holder.get("items") {
                items if items.is_empty() => readings.push(reading(holder.get("key").text())),
                items => readings.extend(items.items().map(|item| reading(item.get("key").text()))),
            }
        };
        for container in spec.get("initContainers").items().chain(spec.get("containers").items()) {
            for variable in container.get("env").items() {
                add(Kind::CONFIG_MAP, variable.at("valueFrom.configMapKeyRef.name"));
                add(Kind::SECRET, variable.at("valueFrom.secretKeyRef.name"));
            }
            for source in container.get("envFrom").items() {
                add(Kind::CONFIG_MAP, source.at("configMapRef.name"));
                add(Kind::SECRET, source.at("secretRef.name"));
            }
        }
        for volume in spec.get("volumes").items() {
            add(Kind::CONFIG_MAP, volume.at("configMap.name"));
            add(Kind::SECRET, volume.at("secret.secretName"));
            for source in volume.at("projected.sources").items() {
                add(Kind::CONFIG_MAP, source.at("configMap.name"));
                add(Kind::SECRET, source.at("secret.name"));
            }
        }
        readings
    }

    pub fn includes(self, key: &str) -> bool {
        self.key.is_none_or(|read| read == key)
    }
}

/// The maps in which a manifest may hold keys.
pub fn maps(object: Object<'_>) -> [Node<'_>; 3] {
    ["stringData", "data", "binaryData"].map(|map| object.root().get(map))
}

/// The field with the value of `key`.
pub fn entry<'a>(object: Object<'a>, key: &str) -> Option<Node<'a>> {
    maps(object).into_iter().find_map(|map| map.find(key))
}

/// Whether Flagger gives the primary a copy of it, and starts a release when its `data` changes.
pub fn is_tracked_by_flagger(object: Object) -> bool {
    let types = ["Opaque", "kubernetes.io/basic-auth", "kubernetes.io/ssh-auth", "kubernetes.io/tls"];
    object.at("type").text().is_none_or(|written| types.contains(&written))
        && !flagger_tracking(object).text().is_some_and(|value| value.starts_with("disable"))
}

/// The annotation that opts out of Flagger's tracking.
pub fn flagger_tracking(object: Object<'_>) -> Node<'_> {
    object.annotation("flagger.app/config-tracking")
}
