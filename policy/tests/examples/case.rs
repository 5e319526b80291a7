//! Puts an example into the surroundings that its case describes.

use std::error::Error;
use std::fs;
use std::path::Path;

use indexmap::IndexMap;
use rollguard_policy::api::Setting;
use rollguard_policy::api::validate::Finding;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::check;
use crate::scene::{Changes, Library, Scene};

/// What surrounds the examples of one rule.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Case {
    /// Scenes of `scenes.yaml`, applied in order.
    #[serde(default)]
    scenes: Vec<String>,
    /// Further changes: what the example's comments take for granted.
    #[serde(default)]
    given: Changes,
    /// The place of the example. A document that has a `kind` needs none.
    at: Option<String>,
    /// The places of those top-level keys that belong somewhere else.
    #[serde(default)]
    except: IndexMap<String, String>,
    argo_version: Option<String>,
    /// What a host would tell of the build. A value that is no string is sent as JSON.
    #[serde(default)]
    settings: IndexMap<String, Value>,
}

pub struct Cases {
    library: Library,
    by_rule: IndexMap<String, Case>,
}

impl Cases {
    pub fn load() -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/examples");
        let files = fs::read_dir(folder.join("cases")).unwrap().map(|entry| entry.unwrap().path());
        let by_rule = files.flat_map(|file| read::<IndexMap<_, _>>(&file)).collect();
        Self { library: read(&folder.join("scenes.yaml")), by_rule }
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.by_rule.keys().map(String::as_str)
    }

    /// The findings of every rule on an example of the rule `id` and all that surrounds it.
    pub fn run(&self, id: &str, example: &str) -> Result<Vec<Finding>, Box<dyn Error>> {
        let case = self.by_rule.get(id).ok_or("it has no case in policy/tests/examples/cases/")?;
        let mut scene = Scene::new(&self.library);
        for name in &case.scenes {
            scene.add(name)?;
        }
        scene.change(&case.given)?;
        for document in example.split("\n---\n") {
            case.place(serde_saphyr::from_str(document)?, &mut scene)?;
        }
        let (manifests, live) = scene.into_objects()?;
        Ok(check::all(&manifests, &live, &case.settings())?)
    }
}

impl Case {
    fn settings(&self) -> Vec<Setting> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let version = self.argo_version.clone().map(|version| ("argo-version".to_owned(), version));
        let others = self.settings.iter().map(|(name, value)| (name.clone(), text(value)));
        others.chain(version).map(|(name, value)| Setting { name, value }).collect()
    }

    fn place(&self, mut document: Value, scene: &mut Scene) -> Result<(), String> {
        if document.get("kind").is_some() {
            scene.write_object(&document);
            return Ok(());
        }
        for (key, place) in &self.except {
            if let Some(field) = document.as_object_mut().and_then(|fields| fields.remove(key)) {
                scene.write(place, &json!({key: field}))?;
            }
        }
        scene.write(self.at.as_ref().ok_or("its case has no `at`")?, &document)
    }
}

fn read<T: DeserializeOwned>(file: &Path) -> T {
    let text = fs::read_to_string(file).unwrap();
    serde_saphyr::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display()))
}
