//! Asks the policy about traffic: for each Rollout or Canary of the input, or for a pipeline.

mod links;
mod live_versions;
mod pipeline;

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rollguard_manifests::{Manifest, Manifests};
use rollguard_runtime::validate::{Reference, Target};
use rollguard_runtime::{Error, Policy, Setting};

pub use pipeline::canary;

use crate::Live;
use crate::blame::blame;
use crate::resolver::{Entry, Options, Resolver};
use live_versions::LiveVersions;

/// An API group and a kind.
pub type Kind = (&'static str, &'static str);
pub const ROLLOUT: Kind = ("argoproj.io", "Rollout");
pub const FLAGGER_CANARY: Kind = ("flagger.app", "Canary");
const DEPLOYMENT: Kind = ("apps", "Deployment");

/// What the answers are about.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    /// This moment. The live version of an object replaces the one in the manifests.
    Now,
    /// The next release. The manifests count, and a live version is given beside them.
    Plan,
}

/// What a command wants answers for.
pub struct Subjects<'a> {
    pub policy: &'a Policy,
    pub manifests: &'a Manifests,
    pub kinds: &'a [Kind],
    pub topic: Topic,
    /// The namespace of objects that name none.
    pub namespace: Option<&'a str>,
    pub settings: &'a [Setting],
}

/// The arguments of one call.
pub struct Call<'a> {
    pub policy: &'a Policy,
    pub subject: &'a str,
    pub related: &'a [String],
    pub settings: &'a [Setting],
}

impl Subjects<'_> {
    /// The answer for each subject, in order. One that fails does not stop the rest.
    pub fn ask<T: Send>(
        &self,
        mut live: Option<&mut Live>,
        question: impl Fn(Call) -> Result<T, Error> + Sync,
    ) -> Result<Vec<Result<T>>> {
        let Self { policy, manifests, settings, topic, .. } = *self;
        let numbers: Vec<_> =
            (0..manifests.len()).filter(|number| self.is_subject(&manifests[*number])).collect();
        let mut subjects: Manifests = numbers.iter().map(|number| manifests[*number].clone()).collect();
        if let Some(live) = live.as_mut().filter(|_| topic == Topic::Now) {
            let versions = live.versions_of(&subjects, self.namespace)?;
            subjects =
                versions.into_iter().zip(subjects).map(|(live, given)| live.unwrap_or(given)).collect();
        }
        let references = references(policy, topic, &subjects, settings)?;
        let fetched = live.map(|live| live.fetch_if_possible(&targets(&references))).transpose()?;
        let fetched = fetched.unwrap_or_default();
        let live_versions = (topic == Topic::Plan).then(|| LiveVersions::among(&fetched, self.namespace));

        let mut entries = self.entries(&fetched, &references);
        // A subject keeps its place among the files, whichever version of it asks.
        numbers.iter().zip(references).for_each(|(number, asked)| entries[*number].references = asked);
        let options = Options { live_first: topic == Topic::Now, ..Options::COMPLETE };
        let resolver = Resolver::new(entries, manifests.len(), self.namespace, options);
        let answer = |(number, subject): (&usize, &Arc<Manifest>)| {
            let mut related = resolver.related(*number);
            if let Some(live_versions) = &live_versions {
                live_versions.add(subject, &mut related);
            }
            let call = Call { policy, subject: &subject.json, related: &json_of(&related), settings };
            question(call).map_err(|error| blame(error, subject, &related))
        };
        Ok(numbers.par_iter().zip(&subjects).map(answer).collect())
    }

    fn is_subject(&self, manifest: &Manifest) -> bool {
        self.kinds.contains(&(manifest.id.group(), &manifest.id.kind))
    }

    /// Only the kinds that are asked for by their owner are read to find it.
    fn entries(&self, live: &Manifests, references: &[Vec<Reference>]) -> Vec<Entry> {
        let by_owner = references.iter().flatten().filter(|reference| reference.referring_to.is_some());
        let owned: HashSet<_> = by_owner.map(|reference| reference.target.kind.as_str()).collect();
        let entry = |manifest: &Arc<Manifest>| match owned.contains(manifest.id.kind.as_str()) {
            true => links::entry(manifest, self.namespace),
            false => Entry::new(manifest.clone(), Vec::new()),
        };
        self.manifests.par_iter().chain(live).map(entry).collect()
    }
}

/// What each of `subjects` needs.
fn references(
    policy: &Policy,
    topic: Topic,
    subjects: &Manifests,
    settings: &[Setting],
) -> Result<Vec<Vec<Reference>>> {
    let of = |subject: &Arc<Manifest>| {
        let answer = match topic {
            Topic::Now => policy.traffic_references(&subject.json, settings),
            Topic::Plan => policy.plan_references(&subject.json, settings),
        };
        answer.map_err(|error| blame(error, subject, &[]))
    };
    subjects.par_iter().map(of).collect()
}

fn targets(references: &[Vec<Reference>]) -> Vec<Target> {
    references.iter().flatten().map(|reference| reference.target.clone()).collect()
}

fn json_of(manifests: &Manifests) -> Vec<String> {
    manifests.iter().map(|manifest| manifest.json.clone()).collect()
}
