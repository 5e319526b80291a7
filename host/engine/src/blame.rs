//! Ties a refusal of the policy to the file and line that caused it.

use std::sync::Arc;

use rollguard_manifests::{Manifest, ObjectRef};
use rollguard_runtime::{Error, ObjectId};

/// Adds the file and line to the error of a call about `subject`, which was also given `others`.
pub fn blame(error: Error, subject: &Manifest, others: &[Arc<Manifest>]) -> anyhow::Error {
    let (culprit, pointer) = match &error {
        Error::InvalidInput(input) if let Some(id) = &input.object => {
            let mut candidates = std::iter::once(subject).chain(others.iter().map(Arc::as_ref));
            candidates
                .find(|manifest| may_mean(id, manifest))
                .map_or((subject, ""), |culprit| (culprit, &input.path))
        }
        _ => (subject, ""),
    };
    let place = culprit.locate(pointer).map(|position| format!("{position}: ")).unwrap_or_default();
    let place = format!("{place}{culprit}");
    anyhow::Error::new(error).context(place)
}

/// Whether the policy, which fills in a default namespace, could mean `manifest` by `id`.
pub fn may_mean(id: &ObjectId, manifest: &Manifest) -> bool {
    let ObjectRef { kind, name, namespace, .. } = &manifest.id;
    *kind == id.kind && *name == id.name && (namespace.is_none() || *namespace == id.namespace)
}
