//! The `kustomize` options of an Application's source, which Argo CD writes into the kustomization.

use serde_json::{Map, Value, json};

use super::application::Source;
use crate::json::{self, entries, items, scalar_text, text, texts};
use crate::render::kustomize::{self, Kustomization};
use crate::render::{Job, Ledger};

pub fn job(source: &Source) -> Job {
    let (repository, site) = (source.application.repository, source.site.at("/kustomize"));
    let (options, mut ledger) = (site.value(), Ledger::default());
    let mut kustomization = Kustomization::read(repository, &source.folder, &mut ledger);
    for key in ["namePrefix", "nameSuffix", "namespace"] {
        if let Some(value) = text(&options[key]) {
            kustomization.content[key] = value.into();
        }
    }
    kustomization
        .set_by_name("images", texts(&options["images"]).map(|written| image(&source.expand(written))));
    let replicas = |entry: &Value| json!({"name": entry["name"], "count": scalar_text(&entry["count"]).parse::<i64>().ok()});
    kustomization.set_by_name("replicas", items(&options["replicas"]).iter().map(replicas));

    let pairs = |key: &str, expands: bool| -> Map<_, _> {
        let value = |value| if expands { source.expand(&scalar_text(value)) } else { scalar_text(value) };
        entries(&options[key]).map(|(name, written)| (name.clone(), value(written).into())).collect()
    };
    let mut common = json!({"commonAnnotations": pairs("commonAnnotations", options["commonAnnotationsEnvsubst"] == true)});
    let labels = pairs("commonLabels", true);
    if options["labelWithoutSelector"] == true {
        kustomization.append(
            "labels",
            [json!({"pairs": labels, "includeTemplates": options["labelIncludeTemplates"] == true})],
        );
    } else {
        common["commonLabels"] = labels.into();
    }
    for (key, added) in entries(&common).filter(|(_, added)| entries(added).next().is_some()) {
        json::merge(&mut kustomization.content[key], added);
    }

    let is_wanted = |name: &&str| {
        options["ignoreMissingComponents"] != true
            || repository.is_folder(&crate::normalise(&source.folder.join(name)))
    };
    kustomization.append("components", texts(&options["components"]).filter(is_wanted).map(Value::from));
    kustomization.more_patches = site.items("/patches");
    kustomize::job(repository, kustomization, ledger)
}

/// `[NAME=]IMAGE[:TAG][@DIGEST]` as an entry of `images`.
fn image(written: &str) -> Value {
    let (old_name, rest) = written.split_once('=').map_or((None, written), |(name, rest)| (Some(name), rest));
    let (rest, digest) = rest.split_once('@').map_or((rest, None), |(rest, digest)| (rest, Some(digest)));
    // A colon before the last slash is a registry's port.
    let (name, tag) = rest
        .rsplit_once(':')
        .filter(|(_, tag)| !tag.contains('/'))
        .map_or((rest, None), |(name, tag)| (name, Some(tag)));
    let stated = [
        ("name", old_name.or(Some(name))),
        ("newName", old_name.and(Some(name))),
        ("newTag", tag),
        ("digest", digest),
    ];
    stated.into_iter().filter_map(|(key, value)| Some((key, value.filter(|value| *value != "*")?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_is_split_at_its_tag_and_not_at_its_port() {
        assert_eq!(image("host:5000/web"), json!({"name": "host:5000/web"}));
        assert_eq!(
            image("web=host:5000/web:2"),
            json!({"name": "web", "newName": "host:5000/web", "newTag": "2"})
        );
        assert_eq!(image("web@sha256:0a"), json!({"name": "web", "digest": "sha256:0a"}));
    }
}
