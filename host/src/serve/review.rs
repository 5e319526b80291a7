//! Judges one request, and sorts the findings into those that deny it and those that only warn.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use rollguard::validate::Severity;

use super::cache::{Cache, StandIn};
use super::failure::Failure;
use super::verdict::Verdict;
use super::write::{Change, with_field};
use crate::check::{self, Checker, Diagnostic, Entry};
use crate::input::{Live, Manifest, Manifests};

/// Reported for want of another object, whatever severity the config gives it.
const NOT_FOUND: &str = "reference/not-found";

/// These foretell the API server's own validation, which a request has passed before it gets here.
const UPDATE_FAMILY: &str = "update/";

/// Which errors deny a request.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Enforce {
    /// Deny nothing
    None,
    /// Deny errors that the object alone proves
    #[default]
    Object,
    /// Deny errors across objects too, so the order of writes matters
    All,
}

/// The judging of one request, with a sandbox that no other request will see.
pub struct Review {
    pub checker: Checker,
    pub cache: Option<Arc<Cache>>,
    pub enforce: Enforce,
    pub deadline: Instant,
}

type Diagnostics = Vec<Diagnostic>;

impl Review {
    /// Judges objects together, as `rollguard check` does.
    pub fn bundle(&self, objects: &Manifests) -> Result<Verdict, Failure> {
        let mut live = self.cache.as_ref().map(|cache| Live::Saved(cache.read().manifests()));
        let checked = check::all(&self.checker, objects, live.as_mut())?;
        if let Some(error) = checked.errors.into_iter().next() {
            return Err(error.into());
        }
        let denies = |found: &Diagnostic| self.enforce != Enforce::None && is_error(found);
        let (denying, others) = checked.diagnostics.into_iter().partition(denies);
        Ok(Verdict::new(denying, others))
    }

    pub fn change(&self, change: &Change) -> Result<Verdict, Failure> {
        match change {
            Change::Nothing => Ok(Verdict::default()),
            Change::Object { new, old } => self.object(new, old.as_ref()),
            Change::Scale { of, id, replicas } => {
                let workload = self.cache.as_ref().and_then(|cache| cache.read().scaled_by(of, id));
                let Some(old) = workload else { return Ok(Verdict::default()) };
                let json = with_field(&old.json, ["spec", "replicas"], (*replicas).into())?;
                self.object(&Arc::new(Manifest::new(old.id.clone(), json)), Some(&old))
            }
        }
    }

    fn object(&self, new: &Arc<Manifest>, old: Option<&Arc<Manifest>>) -> Result<Verdict, Failure> {
        let entry = self.entry(new)?;
        let related = self.related(&entry, StandIn::new(new, Some(&entry)));
        let previous = old.map(Arc::as_ref);
        let found = self.check(new, previous, &related)?;
        let (mut denying, mut others): (Diagnostics, _) =
            found.into_iter().partition(|found| self.may_deny(found));

        if self.enforce == Enforce::Object && !denying.is_empty() && !related.is_empty() {
            let alone = self.check(new, previous, &[])?;
            let proven: HashSet<_> = alone
                .iter()
                .filter(|found| is_error(found))
                .map(|found| (&found.rule, &found.place.path))
                .collect();
            others.extend(denying.extract_if(.., |found| {
                !is_in(new, found) || !proven.contains(&(&found.rule, &found.place.path))
            }));
        }
        if let Some(old) = old.filter(|_| !denying.is_empty()) {
            let related = match self.enforce {
                Enforce::All => {
                    self.entry(old).map(|was| self.related(&was, StandIn::new(old, Some(&was))))?
                }
                _ => Vec::new(),
            };
            others.extend(take_inherited(&mut denying, &self.check(old, None, &related)?));
        }

        let (caused, inherited) = self.effects_on_others(&entry, old)?;
        for found in caused {
            let denies = self.enforce == Enforce::All && self.may_deny(&found);
            if denies { denying.push(found) } else { others.push(found) }
        }
        others.extend(inherited);
        Ok(Verdict::new(denying, others))
    }

    /// Judges the objects that use `new`. Gives the faults that the write causes in them, and those
    /// that they had already in which it has a part.
    fn effects_on_others(
        &self,
        new: &Entry,
        old: Option<&Arc<Manifest>>,
    ) -> Result<(Diagnostics, Diagnostics), Failure> {
        let (mut caused, mut inherited) = (Vec::new(), Vec::new());
        let users = self.cache.as_ref().map(|cache| cache.read().users_of(new)).unwrap_or_default();
        let old = old.filter(|_| !users.is_empty()).map(|old| self.entry(old)).transpose()?;
        for user in users {
            let judge_with = |version| {
                let related = self.related(&user, StandIn::new(&new.manifest, version));
                self.check(&user.manifest, None, &related)
            };
            let mut found = judge_with(Some(new))?;
            found.retain(|found| found.severity != Severity::Note);
            if !found.is_empty() {
                let had = take_inherited(&mut found, &judge_with(old.as_ref())?);
                inherited.extend(had.into_iter().filter(|found| involves(&new.manifest, found)));
                caused.append(&mut found);
            }
        }
        Ok((caused, inherited))
    }

    fn may_deny(&self, found: &Diagnostic) -> bool {
        let is_enforced = match self.enforce {
            Enforce::None => false,
            Enforce::Object => found.rule != NOT_FOUND,
            Enforce::All => true,
        };
        // A kind with no status subresource has its status written with the rest of it.
        is_enforced && is_error(found) && found.place.path.split('/').nth(1) != Some("status")
    }

    fn entry(&self, manifest: &Arc<Manifest>) -> Result<Entry, Failure> {
        match self.cache {
            Some(_) => Ok(self.checker.entry(manifest.clone())?),
            None => Ok(Entry { manifest: manifest.clone(), references: Vec::new() }),
        }
    }

    fn related(&self, entry: &Entry, stand_in: StandIn) -> Manifests {
        self.cache.as_ref().map(|cache| cache.read().related(entry, &stand_in)).unwrap_or_default()
    }

    fn check(
        &self,
        subject: &Arc<Manifest>,
        previous: Option<&Manifest>,
        related: &[Arc<Manifest>],
    ) -> Result<Diagnostics, Failure> {
        if Instant::now() >= self.deadline {
            return Err(Failure::Timeout);
        }
        let mut found = self.checker.check(subject, previous, related)?;
        // With no cache, no object was looked for.
        found.retain(|found| {
            !found.rule.starts_with(UPDATE_FAMILY) && (self.cache.is_some() || found.rule != NOT_FOUND)
        });
        Ok(found)
    }
}

/// Takes out of `now` the faults that were there `before`.
///
/// A fault's path and message both change when an item is put in ahead of it, so only a rule that
/// has more findings than before has a new one. The least familiar are taken to be the new ones.
fn take_inherited(now: &mut Diagnostics, before: &[Diagnostic]) -> Diagnostics {
    let mut allowance = HashMap::<_, usize>::new();
    for found in before {
        *allowance.entry((found.rule.clone(), is_error(found))).or_default() += 1;
    }
    let messages: HashSet<_> = before.iter().map(|found| &found.message).collect();
    let paths: HashSet<_> = before.iter().map(|found| &found.place.path).collect();
    now.sort_by_key(|found| (!messages.contains(&found.message), !paths.contains(&found.place.path)));

    let spend = |found: &mut Diagnostic| {
        let left = allowance.get_mut(&(found.rule.clone(), is_error(found))).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_some()
    };
    now.extract_if(.., spend).collect()
}

fn is_error(found: &Diagnostic) -> bool {
    found.severity == Severity::Error
}

fn is_in(object: &Arc<Manifest>, found: &Diagnostic) -> bool {
    Arc::ptr_eq(object, &found.place.manifest)
}

fn involves(object: &Arc<Manifest>, found: &Diagnostic) -> bool {
    is_in(object, found) || found.related.iter().any(|place| Arc::ptr_eq(object, &place.manifest))
}
