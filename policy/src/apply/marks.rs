//! The labels and annotations that a deployer adds to all that it sends.
//!
//! No manifest has them, yet each deploy sends them again, so they are never removed.

use serde_json::Value;

use super::json::Edit;
use super::managers::{Managers, Method};
use crate::model::deployer::Tool;
use crate::model::{Node, Object, escape_key};

/// A key of `metadata.labels` or `metadata.annotations`.
type Key = (&'static str, &'static str);

const LABELS: &str = "labels";
const ANNOTATIONS: &str = "annotations";

const ARGO_CD_TRACKING: Key = (ANNOTATIONS, "argocd.argoproj.io/tracking-id");
const ARGO_CD_INSTALLATION: Key = (ANNOTATIONS, "argocd.argoproj.io/installation-id");
/// The usual value of `application.instanceLabelKey`, where that is set.
const ARGO_CD_INSTANCE: Key = (LABELS, "argocd.argoproj.io/instance");
/// Argo CD's default label, which many charts set too.
const INSTANCE: Key = (LABELS, "app.kubernetes.io/instance");
const FLUX_HELM: [Key; 2] =
    [(LABELS, "helm.toolkit.fluxcd.io/name"), (LABELS, "helm.toolkit.fluxcd.io/namespace")];
const FLUX_KUSTOMIZE: [Key; 2] =
    [(LABELS, "kustomize.toolkit.fluxcd.io/name"), (LABELS, "kustomize.toolkit.fluxcd.io/namespace")];
const HELM: [Key; 3] = [
    (ANNOTATIONS, "meta.helm.sh/release-name"),
    (ANNOTATIONS, "meta.helm.sh/release-namespace"),
    (LABELS, "app.kubernetes.io/managed-by"),
];

/// Keys that only one tool writes. Flux's Helm releases have Helm's too, so they come first.
const SIGNATURES: &[(Key, Tool)] = &[
    (ARGO_CD_TRACKING, Tool::ArgoCd),
    (ARGO_CD_INSTANCE, Tool::ArgoCd),
    (FLUX_KUSTOMIZE[0], Tool::FluxKustomize),
    (FLUX_HELM[0], Tool::FluxHelm),
    (HELM[0], Tool::Helm),
];

/// One label or annotation.
pub(crate) struct Mark {
    pub pointer: String,
    pub tool: Tool,
    value: Value,
}

impl Mark {
    fn new((map, key): (&str, &str), field: Node, tool: Tool) -> Option<Self> {
        Some(Self { pointer: pointer((map, key)), tool, value: field.str()?.into() })
    }

    pub(super) fn add_to(&self, manifest: &mut Value) {
        manifest.set(&self.pointer, self.value.clone());
    }
}

/// The tool that sent the live object, by its manager's name or else by the marks that it sent.
pub(super) fn last_sender(live: Object, managers: &Managers) -> Option<Tool> {
    let was_sent = |key: Key| match managers.method {
        Method::ClientSide => !managers.last_applied.at(&pointer(key)).is_null(),
        Method::ServerSide => {
            managers.previous.as_ref().is_some_and(|set| set.has(&["metadata", key.0, key.1]))
        }
        Method::Replace | Method::Unknown => live.is_live() && read(live, key).exists(),
    };
    let by_marks = || SIGNATURES.iter().find(|(key, _)| was_sent(*key)).map(|(_, tool)| *tool);
    managers.name.as_deref().and_then(Tool::of_manager).or_else(by_marks)
}

/// What `tool` will add to `manifest`. Only the live object tells the values, such as a release's name.
pub(super) fn added_by(tool: Tool, manifest: Object, live: Object) -> Vec<Mark> {
    let mut keys = match tool {
        Tool::ArgoCd => vec![ARGO_CD_TRACKING, ARGO_CD_INSTALLATION, ARGO_CD_INSTANCE],
        Tool::FluxHelm => FLUX_HELM.to_vec(),
        Tool::FluxKustomize => FLUX_KUSTOMIZE.to_vec(),
        Tool::Helm | Tool::Kubectl => Vec::new(),
    };
    // Helm marks no hook, so there `managed-by` is the chart's.
    if tool.runs_helm() && read(live, HELM[0]).exists() {
        keys.extend(HELM);
    }
    if tool == Tool::ArgoCd && is_tracked_by_instance(manifest, live) {
        keys.push(INSTANCE);
    }
    keys.into_iter().filter_map(|key| Mark::new(key, read(live, key), tool)).collect()
}

/// What the `commonMetadata` of a Flux Kustomization or HelmRelease adds.
pub(super) fn common_to(deployer: Object) -> Vec<Mark> {
    let Some(tool) = Tool::of_deployer(deployer) else { return Vec::new() };
    let marks = |map| {
        let fields = deployer.at("spec.commonMetadata").get(map).fields();
        fields.filter_map(move |(key, field)| Mark::new((map, key), field, tool))
    };
    marks(LABELS).chain(marks(ANNOTATIONS)).collect()
}

fn is_tracked_by_instance(manifest: Object, live: Object) -> bool {
    if read(live, ARGO_CD_INSTANCE).exists() {
        return false;
    }
    let Some(id) = read(live, ARGO_CD_TRACKING).text() else { return true };
    // Beside the annotation, it is Argo CD's only with `annotation+label`, which cuts the name to fit.
    let application = id.split(':').next().unwrap_or_default();
    let is_its_name =
        |label: &str| label == application || (application.len() > 63 && application.starts_with(label));
    !read(manifest, INSTANCE).exists() && read(live, INSTANCE).text().is_some_and(is_its_name)
}

fn read(object: Object<'_>, (map, key): Key) -> Node<'_> {
    object.metadata().get(map).get(key)
}

fn pointer((map, key): (&str, &str)) -> String {
    format!("/metadata/{map}/{}", escape_key(key))
}
