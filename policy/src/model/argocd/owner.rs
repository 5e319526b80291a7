//! Which Application syncs an object. A manifest seldom says, so this weighs what evidence there is.

use super::Application;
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
    if labelled.is_some() || object.is_live() {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Document;

    /// The `source.path` of the owner, among Applications that all sync into the Rollout's namespace.
    fn owner(file: &str, paths: &[&str]) -> Option<String> {
        let application = |path| {
            let spec = serde_json::json!({"source": {"path": path}, "destination": {"namespace": "shop"}});
            format!(r#"{{"apiVersion":"argoproj.io/v1alpha1","kind":"Application","spec":{spec}}}"#)
        };
        let texts: Vec<_> = paths.iter().map(application).collect();
        let documents = Document::parse_all(&texts, None).unwrap();
        let candidates: Vec<_> =
            documents.iter().filter_map(|document| Application::of(document.object())).collect();
        let rollout = Document::parse(r#"{"metadata":{"namespace":"shop"}}"#).unwrap();
        Some(owner_of(rollout.object(), Some(file), &candidates)?.spec.at("source.path").to_string())
    }

    #[test]
    fn the_path_chooses_between_applications() {
        let both = ["apps/cart", "./apps/checkout/"];
        assert_eq!(owner("repo/apps/checkout/rollout.yaml", &both).as_deref(), Some(both[1]));
        assert_eq!(owner("apps/cart/rollout.yaml", &both).as_deref(), Some(both[0]));
        assert_eq!(owner("rendered.yaml", &both), None);
    }

    #[test]
    fn a_lone_application_owns_all_but_its_siblings() {
        assert!(owner("rendered.yaml", &["apps/cart"]).is_some());
        assert_eq!(owner("apps/cart-v2/rollout.yaml", &["apps/cart"]), None);
    }
}
