//! The units that a search gives, before any deployer is followed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Reader, Unit};
use crate::deploy::{self, Part};
use crate::discover::{Form, Found};
use crate::json::{items, text};
use crate::render::helm::{self, Assignment, Release, Values};
use crate::render::kustomize::{self, Kustomization};
use crate::render::{Job, Ledger};
use crate::repository::{File, Repository};
use crate::skip::Skip;
use crate::source::display_name;
use crate::target::Target;
use crate::trace::Site;
use crate::{ChartValues, Input, normalise};

/// In order of path. What is only a part of another is left out.
pub fn units(mut found: Vec<Found>, reader: &Reader) -> Vec<Unit> {
    let folders = found.iter().filter(|found| found.form > Form::File);
    let folders: HashMap<_, _> = folders.map(|found| (found.full_path.clone(), found.form)).collect();
    let around = |path: &Path| path.ancestors().skip(1).find_map(|folder| folders.get_key_value(folder));
    found.retain(|found| {
        let is_template = |(chart, form): (&PathBuf, &Form)| {
            *form == Form::Chart
                && ["templates", "crds"].iter().any(|own| found.full_path.starts_with(chart.join(own)))
        };
        folders.is_empty()
            || found.form == Form::NamedFile
            || !around(&found.full_path).is_some_and(is_template)
    });

    let rendered: Vec<_> = found.par_iter().map(|found| of_folder(found, &reader.repository)).collect();
    let claimed = claimed_by_others(rendered.iter().flatten());
    let mut patches = Patches { repository: &reader.repository, by_folder: HashMap::new() };
    let is_wanted = |found: &Found| found.form == Form::NamedFile || !claimed.contains(&found.full_path);
    let wanted = found.iter().zip(rendered).filter(|(found, _)| is_wanted(found));
    let wanted: Vec<_> = wanted
        .map(|(found, units)| (found, units, found.form <= Form::File && patches.has(&found.full_path)))
        .collect();
    let units = wanted.into_par_iter().flat_map_iter(|(found, units, is_patch)| {
        let around = around(&found.full_path).filter(|_| found.form == Form::File);
        let output = match found.form {
            Form::Kustomization | Form::Chart => return units,
            _ if is_patch => {
                skipped(found, "it is a kustomize patch".to_owned(), "check the folder of its kustomization")
            }
            _ => beside(found, reader.found(found), around, &reader.repository),
        };
        vec![Unit {
            path: found.full_path.clone(),
            name: display_name(&found.path),
            output: Some(output),
            ..Unit::default()
        }]
    });
    units.collect()
}

/// Kustomizations that build on each other in a circle stay, so that one of them says so.
fn claimed_by_others<'a>(units: impl Iterator<Item = &'a Unit>) -> HashSet<PathBuf> {
    let claims = units.flat_map(|unit| {
        let is_sound = unit.jobs().all(|job| job.ledger.obstacle.is_none());
        unit.claimed().filter(move |path| *path != unit.path && (is_sound || !path.is_dir()))
    });
    claims.map(Path::to_owned).collect()
}

/// What counts of a file that is in the folder of a chart or a kustomization, and is no part of it.
fn beside(
    found: &Found,
    read: Arc<Input>,
    around: Option<(&PathBuf, &Form)>,
    repository: &Repository,
) -> Arc<Input> {
    match around {
        // An Application is often kept beside what it deploys.
        Some(_) if read.manifests.iter().any(|object| deploy::is_deployer(object)) => read,
        Some((_, Form::Chart)) => {
            let objects = read.manifests.iter().filter(|object| !object.id.name.is_empty());
            Arc::new(Input { manifests: objects.cloned().collect(), ..Input::default() })
        }
        Some((folder, _)) if !read.manifests.is_empty() || !read.errors.is_empty() => {
            let reason = format!("the kustomization in {} does not list it", repository.name(folder));
            skipped(found, reason, "list it under `resources`, or name it on the command line")
        }
        _ => read,
    }
}

fn skipped(found: &Found, reason: String, help: &str) -> Arc<Input> {
    Arc::new(Input { skipped: vec![Skip::new(display_name(&found.path), reason, help)], ..Input::default() })
}

fn of_folder(found: &Found, repository: &Repository) -> Vec<Unit> {
    let folder = &found.full_path;
    let unit = |(number, job): (usize, Job), namespace: Option<String>| {
        let root = repository.root_of(folder).unwrap_or(folder).to_owned();
        let name = format!("{} {number}", job.name);
        let target = Target {
            name: name.clone(),
            namespace,
            scope: folder.join(number.to_string()),
            root,
            start: folder.clone(),
            ..Target::default()
        };
        Unit {
            name,
            path: folder.clone(),
            target: Some(Arc::new(target)),
            parts: vec![Part::Job(Arc::new(job))],
            ..Unit::default()
        }
    };
    // It has no objects of its own, and claims its files all the same.
    let fragment = |job: Job, what: &str| {
        let unused = Skip::new(
            &job.name,
            format!("it is a {what} that nothing in the input uses"),
            "check what uses it",
        );
        let skipped = Vec::from_iter(job.may_give_release().then_some(unused));
        let output = Some(Arc::new(Input { skipped, ..Input::default() }));
        vec![Unit {
            name: job.name,
            path: folder.clone(),
            claims: job.ledger.claims,
            output,
            ..Unit::default()
        }]
    };
    match found.form {
        Form::NamedFile | Form::File => Vec::new(),
        Form::Kustomization => {
            let mut ledger = Ledger::default();
            let kustomization = Kustomization::read(repository, folder, &mut ledger);
            let is_component = kustomization.is_component();
            let job = kustomize::job(repository, kustomization, ledger);
            if is_component { fragment(job, "component") } else { vec![unit((0, job), None)] }
        }
        Form::Chart
            if repository
                .file(&folder.join("Chart.yaml"))
                .is_ok_and(|file| file.value()["type"] == "library") =>
        {
            fragment(helm::job(repository, folder, Release::default()), "library chart")
        }
        Form::Chart => {
            let charts = &repository.options.charts;
            let mut own: Vec<_> =
                charts.iter().filter(|values| values.folder.as_ref() == Some(folder)).map(Some).collect();
            own.extend(own.is_empty().then_some(None));
            let one = |(number, own): (usize, Option<&ChartValues>)| {
                let layers = own.into_iter().chain(charts.iter().filter(|values| values.folder.is_none()));
                let job = helm::job(repository, folder, release(layers, repository));
                unit((number, job), own.and_then(|values| values.namespace.clone()))
            };
            own.into_iter().enumerate().map(one).collect()
        }
    }
}

/// A chart that no deployer names is installed as `helm template` would by default.
fn release<'a>(layers: impl Iterator<Item = &'a ChartValues>, repository: &Repository) -> Release {
    let namespace = repository.options.namespace.clone().unwrap_or_else(|| "default".to_owned());
    let mut release = Release { name: "release-name".to_owned(), namespace, ..Release::default() };
    for ChartValues { release: name, namespace, files, set, .. } in layers {
        release.name = name.clone().unwrap_or(release.name);
        release.namespace = namespace.clone().unwrap_or(release.namespace);
        release.values.extend(
            files.iter().filter_map(|path| release.ledger.read_yaml(repository, path)).map(Values::in_file),
        );
        for (key, value) in set.iter().map(|pair| pair.split_once('=').unwrap_or((pair, ""))) {
            release.assignments.push(Assignment::typed(key, value, Site::in_file(&File::made(""), 0)));
        }
    }
    release
}

/// The files that kustomizations outside the input use as patches.
struct Patches<'a> {
    repository: &'a Repository,
    by_folder: HashMap<PathBuf, HashSet<PathBuf>>,
}

impl Patches<'_> {
    fn has(&mut self, file: &Path) -> bool {
        file.parent().is_some_and(|folder| self.in_and_above(folder).contains(file))
    }

    fn in_and_above(&mut self, folder: &Path) -> &HashSet<PathBuf> {
        if !self.by_folder.contains_key(folder) {
            let mut patches =
                folder.parent().map(|above| self.in_and_above(above).clone()).unwrap_or_default();
            patches.retain(|patch| patch.starts_with(folder));
            if kustomize::file_in(folder).is_some() {
                let content = Kustomization::read(self.repository, folder, &mut Ledger::default()).content;
                let entries = ["patches", "patchesStrategicMerge", "patchesJson6902"]
                    .into_iter()
                    .flat_map(|key| items(&content[key]));
                patches.extend(
                    entries
                        .filter_map(|entry| text(entry).or(text(&entry["path"])))
                        .map(|name| normalise(&folder.join(name))),
                );
            }
            self.by_folder.insert(folder.to_owned(), patches);
        }
        &self.by_folder[folder]
    }
}
