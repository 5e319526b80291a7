//! Which Application syncs an object. A manifest seldom says, so this weighs what evidence there is.

use super::Application;
use crate::model::routers::is_live;
use crate::model::{Node, Object};

/// The one of `candidates` that syncs `object`, which was read from `file`. `None` if several could.
pub fn owner_of<'a>(
    object: Object,
    file: Option<&str>,
    candidates: &[Application<'a>],
) -> Option<Application<'a>> {
    let only = |is_owner: &dyn Fn(Application) -> bool| {
        let mut owners = candidates.iter().copied().filter(|application| is_owner(*application));
        owners.next().filter(|_| owners.next().is_none())
    };
    let by_name = |name: &str| only(&|application| application.object.name() == name);
    if let Some(id) = object.annotation("argocd.argoproj.io/tracking-id").text() {
        // `[namespace_]application:group/kind:namespace/name`
        return by_name(id.split(':').next()?.rsplit('_').next()?);
    }
    let mut labels = ["argocd.argoproj.io/instance", "app.kubernetes.io/instance"].into_iter();
    let labelled = labels.find_map(|key| by_name(object.at("metadata.labels").find(key)?.text()?));
    // Argo CD marks all that it applies.
    if labelled.is_some() || is_live(object) {
        return labelled;
    }

    let (namespace, file) = (object.namespace().0, file.unwrap_or_default());
    let is_elsewhere = |application: Application| {
        namespace.zip(application.destination_namespace()).is_some_and(|(a, b)| a != b)
    };
    let holds_file = |application: Application| folders(application).any(|folder| is_inside(file, folder));
    only(&|application| holds_file(application) && !is_elsewhere(application)).or_else(|| {
        let owner = only(&|application| {
            namespace.is_some()
                && application.destination_namespace() == namespace
                && !is_third_party(application)
        })?;
        // Such as `apps/cart/rollout.yaml` beside the source `apps/checkout`.
        let is_in_sibling =
            |folder: &str| folder.rsplit_once('/').is_some_and(|(parent, _)| is_inside(file, parent));
        (!folders(owner).any(is_in_sibling)).then_some(owner)
    })
}

/// The folders of its repositories that it syncs.
fn folders(application: Application<'_>) -> impl Iterator<Item = &str> {
    let paths = application.sources().filter_map(|source| source.get("path").text());
    paths.map(|path| path.trim_start_matches("./").trim_matches('/'))
}

/// `file` is relative to wherever the check ran, so the folder may stand anywhere in it.
fn is_inside(file: &str, folder: &str) -> bool {
    !matches!(folder, "" | ".") && format!("/{file}").contains(&format!("/{folder}/"))
}

/// Whether it installs only charts from a registry, and so none of the files at hand.
fn is_third_party(application: Application) -> bool {
    let has = |key| application.sources().any(|source| Node::get(source, key).exists());
    has("chart") && !has("path")
}
