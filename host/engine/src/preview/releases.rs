//! Asks the policy what a change does to each release.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rollguard_manifests::{Manifest, Manifests};
use rollguard_runtime::Policy;
use rollguard_runtime::change::{Consequence, Request, Revision};

use super::pairs::{Pairs, key};
use crate::Live;
use crate::blame::blame;
use crate::check::run::{add_live_entries, entries_of, identity};
use crate::check::{Checker, Diagnostic, provenance};
use crate::resolver::{Entry, Options, Resolver};

/// A release that the change touches.
pub struct Touched {
    /// As it will be, or as it was if it is removed.
    pub release: Arc<Manifest>,
    pub consequence: Consequence,
    pub(super) diagnostics: Vec<Diagnostic>,
}

pub struct Judge<'a> {
    pub policy: &'a Policy,
    pub checker: &'a Checker,
    pub pairs: &'a Pairs,
}

/// A release with what it refers to, or nothing.
#[derive(Clone, Default)]
struct Side {
    release: Option<Arc<Manifest>>,
    related: Manifests,
}

impl Judge<'_> {
    /// With `live`, `before` is the live version of each of `after` that has one.
    pub fn all(
        &self,
        before: &Manifests,
        after: &Manifests,
        mut live: Option<&mut Live>,
    ) -> Result<Vec<Result<Touched>>> {
        let mut errors = Vec::new();
        let mut sides = |manifests| -> Result<Vec<Side>> {
            let resolver = self.resolver(manifests, before, live.as_deref_mut(), &mut errors)?;
            let releases = (0..resolver.inputs())
                .into_par_iter()
                .filter(|number| resolver.manifest(*number).is_release());
            Ok(releases
                .map(|number| Side {
                    release: Some(resolver.manifest(number).clone()),
                    related: resolver.related(number),
                })
                .collect())
        };
        let (old, new) = (sides(before)?, sides(after)?);
        let old_by_key: HashMap<_, _> =
            old.iter().filter_map(|side| Some((key(side.release.as_ref()?), side))).collect();
        let old_of =
            |new: &Side| Some(Side::clone(old_by_key.get(&key(self.pairs.old(new.release.as_ref()?)?))?));
        let mut changes: Vec<_> =
            new.into_iter().map(|new| (old_of(&new).unwrap_or_default(), new)).collect();
        let is_removed =
            |old: &&Side| old.release.as_ref().is_some_and(|release| self.pairs.newer(release, "").is_none());
        changes.extend(old.iter().filter(is_removed).map(|old| (old.clone(), Side::default())));

        // A live object that the input lacks stays as it is.
        let inputs: HashSet<_> = before.iter().chain(after).map(key).collect();
        let stays = |manifest: &Arc<Manifest>| !inputs.contains(&key(manifest));
        let judged = changes.into_par_iter().filter_map(|(old, new)| self.one(old, new, &stays).transpose());
        Ok(judged.collect::<Vec<_>>().into_iter().chain(errors.into_iter().map(Err)).collect())
    }

    pub fn entry(&self, manifest: Arc<Manifest>) -> Result<Entry> {
        let references = self.policy.change_references(&manifest.json, self.checker.settings());
        let references = references.map_err(|error| blame(error, &manifest, &[]))?;
        Ok(Entry::new(manifest, references))
    }

    fn resolver(
        &self,
        manifests: &Manifests,
        replaced: &Manifests,
        live: Option<&mut Live>,
        errors: &mut Vec<anyhow::Error>,
    ) -> Result<Resolver> {
        let entry = |manifest| self.entry(manifest);
        // The check has reported an object that the policy cannot read.
        let (mut entries, _) = entries_of(&entry, manifests);
        let inputs = entries.len();
        if let Some(live) = live {
            let known = replaced.iter().map(|manifest| identity(&manifest.id)).collect();
            add_live_entries(&entry, live, known, &mut entries, errors)?;
        }
        Ok(Resolver::new(entries, inputs, self.checker.default_namespace(), Options::COMPLETE))
    }

    fn one(
        &self,
        mut old: Side,
        mut new: Side,
        stays: &dyn Fn(&Arc<Manifest>) -> bool,
    ) -> Result<Option<Touched>> {
        let Some(release) = new.release.clone().or(old.release.clone()) else { return Ok(None) };
        // Each side gets its version of all that either refers to.
        let kept = |manifest: &Arc<Manifest>| stays(manifest).then(|| manifest.clone());
        let for_new: Manifests = old
            .related
            .iter()
            .filter_map(|other| self.pairs.newer(other, release.home()).cloned().or(kept(other)))
            .collect();
        let for_old: Manifests =
            new.related.iter().filter_map(|other| self.pairs.old(other).cloned().or(kept(other))).collect();
        old.add(for_old);
        new.add(for_new);
        if old.texts() == new.texts() {
            return Ok(None);
        }
        let owners: Manifests = new
            .related
            .iter()
            .chain([&release])
            .filter_map(|object| provenance::owner(object))
            .cloned()
            .collect();
        new.add(owners);
        let settings =
            self.checker.settings().iter().cloned().chain(provenance::settings(&release, &new.related));
        let request = Request { before: old.revision(), after: new.revision(), settings: settings.collect() };
        let consequence =
            self.policy.judge_change(&request).map_err(|error| blame(error, &release, &new.related))?;
        let object =
            |number: u32| number.checked_sub(1).map_or(Some(&release), |n| new.related.get(n as usize));
        Ok(consequence.map(|mut consequence| {
            let found = consequence.findings.drain(..).filter_map(|finding| Diagnostic::new(finding, object));
            let diagnostics = found.filter_map(|found| self.checker.configured(found)).collect();
            Touched { release: release.clone(), consequence, diagnostics }
        }))
    }
}

impl Side {
    fn add(&mut self, more: Manifests) {
        let mut known: HashSet<_> =
            self.related.iter().chain(&self.release).map(|manifest| identity(&manifest.id)).collect();
        self.related.extend(more.into_iter().filter(|manifest| known.insert(identity(&manifest.id))));
    }

    fn texts(&self) -> HashSet<&str> {
        self.related.iter().chain(&self.release).map(|manifest| manifest.json.as_str()).collect()
    }

    fn revision(&self) -> Revision {
        let json = |manifest: &Arc<Manifest>| manifest.json.clone();
        Revision {
            release: self.release.as_ref().map(json),
            related: self.related.iter().map(json).collect(),
        }
    }
}
