//! An Argo CD ApplicationSet, which deploys Applications.

use std::path::PathBuf;
use std::sync::Arc;

use rollguard_deployers::application_set::{self, Generated, Origin};
use serde_json::Value;

use super::application::sources;
use super::{Deployer, Part, Plan, skip};
use crate::json::{scalar_text, text};
use crate::manifest::Source;
use crate::repository::{File, within};
use crate::skip::Obstacle;
use crate::trace::{Site, Template};
use crate::{Manifest, ObjectRef};

const SUPPLY: &str = "give the elements of a generator under `[generators]`, and a Git repository under `[sources]`, in rollguard.toml";

pub fn plan(set: &Deployer, plan: &mut Plan) -> Result<(), Obstacle> {
    let expansion = application_set::expand(&set.manifest.value(), set, &set.repository.options.generators);
    let is_whole = expansion.skipped.is_empty() && !expansion.generated.is_empty();
    for skipped in &expansion.skipped {
        plan.skipped.push(skip(set.manifest, Obstacle::out_of_reach(&skipped.reason, SUPPLY)));
    }
    if !is_whole {
        plan.claims.extend(charts_with_values(set));
    }
    if expansion.generated.is_empty() && expansion.skipped.is_empty() {
        return Err(Obstacle::out_of_reach("its generators match nothing", SUPPLY));
    }
    let applications =
        expansion.generated.into_iter().map(|generated| application(set, generated, &mut plan.claims));
    plan.parts = vec![Part::Objects(applications.collect())];
    Ok(())
}

fn application(
    set: &Deployer,
    Generated { application, parameters }: Generated,
    claims: &mut Vec<PathBuf>,
) -> Arc<Manifest> {
    let site = |origin| match origin {
        Origin::Element(pointer) => Some(Site::in_object(set.manifest).at(&pointer)),
        Origin::File { url, path } => {
            let path = within(&set.checkout(&url, "").ok()?, &path);
            claims.push(path.clone());
            Some(Site::in_file(&set.repository.file(&path).ok()?, 0))
        }
    };
    let template =
        Template { set: set.manifest.clone(), parameters: parameters.into_iter().filter_map(site).collect() };
    let id = ObjectRef {
        kind: "Application".to_owned(),
        name: scalar_text(&application["metadata"]["name"]),
        ..set.manifest.id.clone()
    };
    Arc::new(Manifest {
        source: Source::Template(Arc::new(template)),
        ..Manifest::new(id, application.to_string())
    })
}

/// The set overrides their defaults, so to judge those would raise false alarms.
fn charts_with_values(set: &Deployer) -> Vec<PathBuf> {
    let folder = |source: &Site| {
        let path = text(&source.value()["path"]).filter(|_| source.value()["helm"].is_object())?;
        set.folder(&set.checkout(text(&source.value()["repoURL"])?, path).ok()?, path).ok()
    };
    sources(&set.spec.at("/template/spec")).iter().filter_map(folder).collect()
}

impl Deployer<'_> {
    fn listing(&self, url: &str, of_folders: bool) -> Vec<String> {
        let Ok(top) = self.checkout(url, "") else { return Vec::new() };
        let all = self.repository.everything_in(&top);
        let wanted = all.iter().filter(|(_, is_folder)| *is_folder == of_folders);
        wanted
            .filter_map(|(path, _)| Some(path.strip_prefix(&top).ok()?.to_str()?.replace('\\', "/")))
            .collect()
    }
}

impl application_set::Repository for Deployer<'_> {
    fn is_available(&self, url: &str) -> bool {
        self.checkout(url, "").is_ok()
    }

    fn folders(&self, url: &str) -> Vec<String> {
        self.listing(url, true)
    }

    fn files(&self, url: &str) -> Vec<String> {
        self.listing(url, false)
    }

    fn read_yaml(&self, url: &str, path: &str) -> Result<Value, String> {
        let top = self.checkout(url, "").map_err(|obstacle| obstacle.reason)?;
        value_of(&*self.repository.file(&within(&top, path))?)
    }

    fn parse_yaml(&self, text: &str) -> Result<Value, String> {
        value_of(&File::made(text))
    }
}

fn value_of(file: &File) -> Result<Value, String> {
    file.problem().map_or_else(|| Ok(file.value().clone()), |problem| Err(problem.to_owned()))
}
