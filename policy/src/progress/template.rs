//! What is read of a pod template, from the template or from what stands in for it once condensed.

use serde_json::{Value, json};

use super::digest::digest;
use super::family::HASH_LABELS;
use crate::model::{Kind, Node, Object};

const DIGEST: &str = "templateDigest";
const PROMOTED_DIGEST: &str = "promotedDigest";
const IMAGES: &str = "images";

/// The fields of a condensed object's `spec` that stand in for its template.
pub(super) fn stand_ins(object: Object) -> impl Iterator<Item = (String, Value)> {
    let is_flaggers = object.is(Kind::DEPLOYMENT) || object.is(Kind::DAEMON_SET);
    let fields = [
        (DIGEST, template_digest(object).map(Value::from)),
        (PROMOTED_DIGEST, is_flaggers.then(|| promoted_digest(object)).flatten().map(Value::from)),
        (IMAGES, Some(images(object)).filter(|images| !images.is_empty()).map(Value::from)),
    ];
    fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)))
}

/// The same for a workload and the ReplicaSet made from it.
pub(super) fn template_digest(object: Object) -> Option<String> {
    let Some(template) = template(object) else {
        return object.spec().get(DIGEST).text().map(str::to_owned);
    };
    let mut template = template.to_value();
    if let Some(labels) = template.pointer_mut("/metadata/labels").and_then(|labels| labels.as_object_mut()) {
        labels.retain(|key, _| !HASH_LABELS.iter().any(|(label, _)| label == key));
    }
    template.sort_all_objects();
    Some(digest(&[&template.to_string()]))
}

/// The same for a Flagger target and the primary that was copied from it. In the copy, Flagger adds
/// `-primary` to names and label values, and an annotation of its own.
pub(super) fn promoted_digest(object: Object) -> Option<String> {
    let Some(template) = template(object) else {
        return object.spec().get(PROMOTED_DIGEST).text().map(str::to_owned);
    };
    let map_at = |path| {
        let fields = template.at(path).fields().filter(|(key, _)| *key != "flagger-id");
        fields.fold(json!({}), |mut map, (key, value)| {
            map[key] = value.to_value();
            map
        })
    };
    let mut copied = json!([map_at("metadata.labels"), map_at("metadata.annotations"), map_at("spec")]);
    copied.sort_all_objects();
    Some(digest(&[&copied.to_string().replace("-primary\"", "\"")]))
}

pub(super) fn images(object: Object<'_>) -> Vec<&str> {
    let Some(template) = template(object) else {
        return object.spec().get(IMAGES).items().filter_map(Node::text).collect();
    };
    let containers = template.at("spec.containers").items().chain(template.at("spec.initContainers").items());
    containers.filter_map(|container| container.get("image").text()).collect()
}

fn template(object: Object<'_>) -> Option<Node<'_>> {
    object.at(if object.is(Kind::POD_TEMPLATE) { "template" } else { "spec.template" }).present()
}
