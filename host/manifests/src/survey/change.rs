//! Two revisions of a repository, each rendered only as far as the change reaches.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::{Survey, Unit, in_use};
use crate::git::Base;
use crate::repository::File;
use crate::skip::{Obstacle, Skip};
use crate::{Input, Manifest, Options, deploy, json, normalise};

const UNSEEN: &str = "preview that revision where it is kept, or pass `--fetch` for a chart";

pub struct Change {
    before: Survey,
    after: Survey,
    /// The names of the units that differ.
    changed: HashSet<String>,
    /// Those, and the others to read.
    wanted: HashSet<String>,
    /// What changes where rollguard cannot see it.
    unseen: Vec<Skip>,
    base: Base,
}

#[derive(Default)]
pub struct Revisions {
    /// Without errors and skips.
    pub before: Input,
    /// Its errors are those that the change brings.
    pub after: Input,
    /// The [homes](Manifest::home) that only one side could render.
    pub one_sided: HashSet<String>,
}

/// A reason to read more units: they may have an object, or refer to it.
pub struct Lead {
    /// The object that gives the lead.
    pub from: Arc<Manifest>,
    pub name: String,
    pub namespace: Option<String>,
    /// The kind that the unit must have; `None` for a release.
    pub kind: Option<String>,
}

impl Change {
    /// From the merge base with `reference` to the working tree.
    pub fn since(reference: &str, paths: &[PathBuf], options: Options) -> Result<Self> {
        ensure!(
            paths.iter().all(|path| path != Path::new("-")),
            "standard input has no base; give files or folders"
        );
        let here = std::env::current_dir()?;
        let full: Vec<_> = paths.iter().map(|path| normalise(&here.join(path))).collect();
        let base = Base::check_out(
            reference,
            full.iter().flat_map(|path| path.ancestors()).find(|path| path.is_dir()).unwrap_or(&here),
        )?;
        // Files are named from one place on both sides, so that their names match.
        let here = if here.starts_with(&base.top) { here } else { base.top.clone() };
        let (mut old_paths, mut new_paths) = (Vec::new(), Vec::new());
        for path in &full {
            let (old, within) = (
                base.counterpart(path),
                path.strip_prefix(&here).ok().map(|within| Path::new(".").join(within)),
            );
            ensure!(
                path.exists() || old.exists(),
                "cannot read {}: it is in neither revision",
                within.as_ref().unwrap_or(path).display()
            );
            new_paths.extend(path.exists().then(|| within.clone().unwrap_or_else(|| path.clone())));
            old_paths.extend(old.exists().then(|| within.unwrap_or(old.clone())));
        }
        let after = Survey::of(&new_paths, Options { here: Some(here.clone()), ..options.clone() })?;
        let shared = base.add_ignored(after.reader.repository.files_read())?;
        let options = Options { here: Some(base.counterpart(&here)), ..options.moved(&base.top, &base.copy) };
        let before = Survey::with(&old_paths, options, after.reader.renderer.clone())?;
        let (changed, wanted, unseen) = Default::default();
        let mut change = Self { before, after, changed, wanted, unseen, base };
        change.compare();
        change
            .unseen
            .extend(shared.iter().filter_map(|path| change.unseen_dependency(path)).collect::<Vec<_>>());
        Ok(change)
    }

    /// Renders what is wanted so far.
    pub fn read(&mut self) -> Revisions {
        let mut after;
        let before = loop {
            let known = (self.before.units.len(), self.after.units.len());
            let is_wanted = |unit: &Unit| self.wanted.contains(&unit.name);
            after = self.after.read_where(&is_wanted);
            let before = self.before.read_where(&is_wanted);
            if known == (self.before.units.len(), self.after.units.len()) {
                break before;
            }
            self.compare();
        };
        let mut revisions = Revisions {
            before: Input { manifests: before.manifests, ..Input::default() },
            after,
            ..Revisions::default()
        };
        self.sort_out_failures(&mut revisions);
        revisions.after.skipped.extend_from_slice(&self.unseen);
        revisions.after = std::mem::take(&mut revisions.after).without_repeats();
        revisions
    }

    /// Wants the units that `leads` may lead to. False if there are no more.
    pub fn widen(&mut self, leads: &[Lead]) -> bool {
        let units: Vec<_> = units(&self.after).collect();
        let by_name: HashMap<_, _> = units.iter().map(|unit| (unit.name.as_str(), *unit)).collect();
        let with_files =
            |lead| (lead, by_name.get(Lead::home(lead)).map(|unit| digests(unit)).unwrap_or_default());
        let leads: Vec<_> = leads.iter().map(with_files).collect();
        let is_reached = |unit: &&&Unit| {
            !self.wanted.contains(&unit.name) && leads.iter().any(|(lead, own)| lead.reaches(unit, own))
        };
        let more: Vec<_> = units.par_iter().filter(is_reached).map(|unit| unit.name.clone()).collect();
        let has_more = !more.is_empty();
        self.wanted.extend(more);
        has_more
    }

    /// Whether anything in the repository is deployed or judged at all.
    pub fn has_objects(&self) -> bool {
        let has_objects =
            |unit: &Unit| unit.output.as_ref().is_none_or(|output| !output.manifests.is_empty());
        units(&self.before).chain(units(&self.after)).any(has_objects)
    }

    fn compare(&mut self) {
        let [before, after] = [&self.before, &self.after].map(|survey| {
            let mut all = HashMap::<_, (BTreeSet<_>, BTreeSet<_>)>::new();
            for unit in units(survey) {
                let (digests, versions) = all.entry(&unit.name).or_default();
                digests.insert(unit.digest(&survey.reader));
                versions.extend(unit.deployer().map(|deployer| versions_in(deployer)));
            }
            all
        });
        for unit in units(&self.before).chain(units(&self.after)) {
            let (old, new) = (before.get(&unit.name), after.get(&unit.name));
            if old.map(|(digests, _)| digests) != new.map(|(digests, _)| digests) {
                self.changed.insert(unit.name.clone());
            }
            // What is rendered already costs nothing.
            if unit.output.is_some() || self.changed.contains(&unit.name) {
                self.wanted.insert(unit.name.clone());
            }
        }
        for unit in units(&self.after) {
            let is_fetched = self.after.reader.repository.options.fetch && self.changed.contains(&unit.name);
            if let Some(((_, old), deployer)) = before.get(&unit.name).zip(unit.deployer())
                && *old != after[&unit.name].1
                && !is_fetched
            {
                let reason =
                    "it moves to another revision or chart version, and what that brings is not checked";
                self.unseen.push(deploy::skip(deployer, Obstacle::out_of_reach(reason, UNSEEN)));
            }
        }
    }

    /// The base has the working tree's copy of a chart archive that Git ignores.
    fn unseen_dependency(&self, archive: &Path) -> Option<Skip> {
        let chart = archive.parent().filter(|folder| folder.ends_with("charts"))?.parent()?;
        let listed = |survey: &Survey, folder: &Path| {
            Some(
                survey.reader.repository.file(&folder.join("Chart.yaml")).ok()?.value()["dependencies"]
                    .clone(),
            )
        };
        let differs = listed(&self.after, chart)? != listed(&self.before, &self.base.counterpart(chart))?;
        let reason = "its dependencies change, and both revisions are rendered with the new ones";
        differs.then(|| {
            Skip::new(
                self.after.reader.repository.name(chart),
                reason,
                "delete its `charts/` folder, and pass `--fetch`",
            )
        })
    }

    /// Only a failure that the change brings is an error, so that a team with old ones can start today.
    fn sort_out_failures(&self, revisions: &mut Revisions) {
        let failures = |survey| {
            let outputs = units(survey).filter_map(|unit| Some((unit, unit.output.as_ref()?)));
            outputs.filter(|(_, output)| output.has_unrendered || !output.errors.is_empty())
        };
        let mut old_errors = HashSet::new();
        for (unit, output) in failures(&self.before) {
            let errors: Vec<_> = output.errors.iter().map(ToString::to_string).collect();
            if self.changed.contains(&unit.name) {
                let why = errors
                    .first()
                    .cloned()
                    .or(output.skipped.last().map(|skip| format!("{}: {}", skip.path, skip.reason)));
                let (path, why) = place_and_cause(&why.unwrap_or_default());
                let reason =
                    format!("the base does not render, so what the change does to it is not known: {why}");
                revisions.after.skipped.push(Skip::new(path, reason, "all of its findings count as new"));
                revisions.one_sided.insert(unit.name.clone());
            }
            old_errors.extend(errors);
        }
        let changed =
            failures(&self.after).map(|(unit, _)| &unit.name).filter(|name| self.changed.contains(*name));
        revisions.one_sided.extend(changed.cloned());
        for error in revisions.after.errors.extract_if(.., |error| old_errors.contains(&error.to_string())) {
            let (path, why) = place_and_cause(&error.to_string());
            revisions.after.skipped.push(Skip::new(
                path,
                format!("it is broken in the base too: {why}"),
                "fix it, or exclude it",
            ));
        }
    }
}

impl Lead {
    fn home(&self) -> &str {
        self.from.home()
    }

    /// What a unit shares with the lead's own, such as their chart, mentions every name in that and tells nothing.
    fn reaches(&self, unit: &Unit, own_files: &HashSet<[u8; 32]>) -> bool {
        let Some(target) = &unit.target else { return false };
        let is_elsewhere = self
            .from
            .target()
            .is_some_and(|own| own.by.is_some() && target.by.is_some() && own.cluster != target.cluster);
        let is_apart = target
            .namespace
            .as_ref()
            .zip(self.namespace.as_ref())
            .is_some_and(|(theirs, ours)| theirs != ours);
        let has_other = |test: &dyn Fn(&File) -> bool| {
            unit.jobs().any(|job| job.has_file(&|file| !own_files.contains(&file.digest) && test(file)))
        };
        let has_kind = || match &self.kind {
            Some(kind) => has_other(&|file| file.names_kind(kind)),
            None => unit.jobs().any(|job| job.may_give_release()),
        };
        let is_in_deployer = || unit.deployer().is_some_and(|deployer| deployer.json.contains(&self.name));
        !is_elsewhere
            && !is_apart
            && (is_in_deployer() || has_other(&|file| file.contains(&self.name)))
            && has_kind()
    }
}

fn units(survey: &Survey) -> impl Iterator<Item = &Unit> {
    in_use(&survey.units).into_iter().map(|number| &survey.units[number])
}

fn digests(unit: &Unit) -> HashSet<[u8; 32]> {
    unit.jobs().flat_map(|job| job.stage.files()).map(|(_, file)| file.digest).collect()
}

/// The Git revisions and chart versions that a deployer asks for. Both sides are rendered from their own files.
fn versions_in(deployer: &Manifest) -> Vec<String> {
    let (object, mut versions) = (deployer.value(), Vec::new());
    json::walk(&object["spec"], &mut Vec::new(), &mut |path, value| {
        versions.extend(
            (path[path.len() - 1] == "targetRevision" || path == ["chart", "spec", "version"])
                .then(|| value.to_string()),
        );
    });
    versions
}

/// An error starts with its file or folder.
fn place_and_cause(error: &str) -> (String, String) {
    let (path, cause) = error.split_once(':').unwrap_or(("", error));
    let cause = if cause.starts_with(|c: char| c.is_ascii_digit()) {
        format!("line {cause}")
    } else {
        cause.trim().to_owned()
    };
    (path.to_owned(), cause)
}
