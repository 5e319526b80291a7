//! Short fingerprints. Saved states and recordings hold them, so they can never change.

use super::family::HASH_LABELS;
use crate::model::Object;

/// The field of a condensed object's `spec` that stands in for its pod template.
pub(super) const TEMPLATE_DIGEST: &str = "templateDigest";

/// The 64-bit FNV-1a hash of some strings, in hexadecimal.
pub(super) fn digest(parts: &[&str]) -> String {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0]));
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("{hash:016x}")
}

/// The fingerprint of a pod template, the same for a workload and the ReplicaSet made from it.
pub(super) fn template_digest(object: Object) -> Option<String> {
    let Some(template) = object.at("spec.template").present() else {
        return object.spec().get(TEMPLATE_DIGEST).text().map(str::to_owned);
    };
    let mut template = template.to_value();
    if let Some(labels) = template.pointer_mut("/metadata/labels").and_then(|labels| labels.as_object_mut()) {
        labels.retain(|key, _| !HASH_LABELS.iter().any(|(label, _)| label == key));
    }
    template.sort_all_objects();
    Some(digest(&[&template.to_string()]))
}
