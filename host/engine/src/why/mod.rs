//! Finds the releases in the live state, and asks the policy for an account of each.

mod owners;
mod rules;

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rollguard_manifests::{Manifest, Manifests};
use rollguard_runtime::progress::{Account, Observation};
use rollguard_runtime::validate::{Reference, Target};
use rollguard_runtime::{Policy, Setting};
use serde_json::Value;

pub use self::rules::findings;
use crate::Live;
use crate::blame::blame;
use crate::config::settings;
use crate::resolver::{Entry, Options, Resolver};
use crate::traffic::{FLAGGER_CANARY, Kind, ROLLOUT};

const DEPLOYMENT: Kind = ("apps", "Deployment");
/// Of namesakes, a name with no kind means the first.
const KINDS: [Kind; 3] = [ROLLOUT, FLAGGER_CANARY, DEPLOYMENT];

/// One look at the live state.
pub struct Look<'a> {
    pub policy: &'a Policy,
    pub live: &'a mut Live,
    /// `None` for every namespace.
    pub namespace: Option<&'a str>,
}

impl Look<'_> {
    /// Every release. A Deployment whose template another object releases is not one.
    pub fn releases(&mut self) -> Result<Manifests> {
        let mut all = self.live.fetch_if_possible(&KINDS.map(|kind| self.target(kind, None)))?;
        let loans: Vec<_> = all.par_iter().flat_map_iter(|workload| self.lenders(workload)).collect();
        let loans: HashSet<_> = loans
            .iter()
            .filter(|loan| loan.target.kind == DEPLOYMENT.1)
            .map(|Reference { target, follow, .. }| {
                (target.namespace.as_deref(), target.name.as_deref(), *follow)
            })
            .collect();
        all.retain(|workload| {
            let (namespace, name) =
                (workload.id.namespace.as_deref().or(self.namespace), Some(&*workload.id.name));
            let is_lent =
                |is_part| workload.id.kind == DEPLOYMENT.1 && loans.contains(&(namespace, name, is_part));
            !(is_lent(true) || is_lent(false) && is_idle(workload))
        });
        Ok(all)
    }

    /// The releases of this name: one, unless several namespaces are read.
    pub fn named(&mut self, kind: Option<(&str, &str)>, name: &str) -> Result<Manifests> {
        for tried in KINDS.into_iter().filter(|tried| kind.is_none_or(|kind| kind == *tried)) {
            let target = [self.target(tried, Some(name))];
            let found =
                if kind.is_some() { self.live.fetch(&target) } else { self.live.fetch_if_possible(&target) }?;
            if !found.is_empty() {
                return found.into_iter().map(|workload| self.releaser_of(workload)).collect();
            }
        }
        Ok(Vec::new())
    }

    /// The account of each release, in order. One that fails does not stop the rest. Without `details`,
    /// only what the verdict needs is read.
    pub fn accounts(
        &mut self,
        releases: &Manifests,
        time: &str,
        state: Option<&str>,
        details: bool,
    ) -> Result<Vec<Result<Account>>> {
        let (policy, settings) = (self.policy, self.settings());
        let entry = |release: &Arc<Manifest>| {
            let mut references = policy.explain_references(&release.json, &settings).unwrap_or_default();
            references.retain(|it| {
                details || matches!(&*it.target.group, "" | "apps") && it.target.kind != "Event"
            });
            Entry::new(release.clone(), references)
        };
        let mut entries: Vec<_> = releases.par_iter().map(entry).collect();
        // For many releases, one list of each kind is quicker than a request for each object.
        let widen = |target: &Target| match releases.len() {
            1 => target.clone(),
            _ => Target {
                name: None,
                namespace: self.namespace.and(target.namespace.clone()),
                ..target.clone()
            },
        };
        let targets: Vec<_> =
            entries.iter().flat_map(|entry| &entry.references).map(|it| widen(&it.target)).collect();
        let fetched = self.live.fetch_if_possible(&targets)?;
        entries.par_extend(fetched.par_iter().map(|object| owners::entry(policy, object, self.namespace)));

        let resolver = Resolver::new(entries, 0, self.namespace, Options::COMPLETE);
        let account = |(number, release): (usize, &Arc<Manifest>)| {
            let related = resolver.related(number);
            let observation = Observation {
                related: related.iter().map(|object| object.json.clone()).collect(),
                ..Observation::new(time, &release.json)
            };
            policy.explain(state, &observation, &settings).map_err(|error| blame(error, release, &related))
        };
        Ok(releases.par_iter().enumerate().map(account).collect())
    }

    /// The Canary or Rollout that releases a Deployment's template, or else the workload itself.
    fn releaser_of(&mut self, workload: Arc<Manifest>) -> Result<Arc<Manifest>> {
        if workload.id.kind != DEPLOYMENT.1 {
            return Ok(workload);
        }
        let namespace = workload.id.namespace.clone();
        let kinds = [FLAGGER_CANARY].into_iter().chain(is_idle(&workload).then_some(ROLLOUT));
        let targets: Vec<_> =
            kinds.map(|kind| Target { namespace: namespace.clone(), ..self.target(kind, None) }).collect();
        let candidates = self.live.fetch_if_possible(&targets)?;
        let releases_it = |candidate: &Arc<Manifest>| {
            let lender = self.lenders(candidate).into_iter().next().map(|lender| lender.target);
            lender.is_some_and(|lender| {
                lender.kind == DEPLOYMENT.1 && lender.name.as_ref() == Some(&workload.id.name)
            })
        };
        Ok(candidates.into_iter().find(releases_it).unwrap_or(workload))
    }

    /// An object that the policy cannot read is reported when its account is asked for.
    fn lenders(&self, workload: &Manifest) -> Vec<Reference> {
        self.policy.progress_references(&workload.json, &self.settings()).unwrap_or_default()
    }

    fn settings(&self) -> Vec<Setting> {
        settings([("namespace", self.namespace)])
    }

    fn target(&self, (group, kind): Kind, name: Option<&str>) -> Target {
        let (namespace, name) = (self.namespace.map(str::to_owned), name.map(str::to_owned));
        Target { group: group.to_owned(), kind: kind.to_owned(), namespace, name }
    }
}

fn is_idle(deployment: &Manifest) -> bool {
    serde_json::from_str::<Value>(&deployment.json).is_ok_and(|object| object["spec"]["replicas"] == 0)
}
