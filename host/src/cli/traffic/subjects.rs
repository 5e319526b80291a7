//! Asks the policy about each Rollout or Canary of the input, with the objects that it needs.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::iter::Either;
use rayon::prelude::*;
use rollguard::validate::Reference;
use rollguard::{Policy, Setting};

use super::index::Index;
use crate::cli::options::{self, InputArgs, LiveArgs};
use crate::cli::{Outcome, output};
use crate::input::{Manifest, Manifests, blame};

/// An API group and a kind.
pub type Kind = (&'static str, &'static str);
pub const ROLLOUT: Kind = ("argoproj.io", "Rollout");
pub const FLAGGER_CANARY: Kind = ("flagger.app", "Canary");

/// What a command wants answers for.
pub struct Subjects<'a> {
    pub input: &'a InputArgs,
    pub live: &'a LiveArgs,
    pub kinds: &'a [Kind],
    /// Whether the live version of an object replaces the one in the manifests.
    pub prefer_live: bool,
    /// A setting of the command's own, if it has a value.
    pub setting: (&'a str, Option<u32>),
}

/// The arguments of one call.
pub struct Call<'a> {
    pub policy: &'a Policy,
    pub subject: &'a str,
    pub related: &'a [String],
    pub settings: &'a [Setting],
}

impl Subjects<'_> {
    /// The answer for each subject. One that fails is reported, and does not stop the rest.
    pub fn ask<T: Send>(
        &self,
        question: impl Fn(Call) -> Result<T, rollguard::Error> + Sync,
    ) -> Result<(Vec<T>, Outcome)> {
        let mut live = self.live.open()?;
        let namespace = self.input.default_namespace(live.as_ref());
        let value = self.setting.1.map(|value| value.to_string());
        let settings =
            options::settings([("namespace", namespace.as_deref()), (self.setting.0, value.as_deref())]);
        let (manifests, reading) = self.input.read();
        let given = self.among(&manifests);
        let mut subjects = given.clone();
        let wanted: Vec<_> = self.kinds.iter().map(|(_, kind)| *kind).collect();
        ensure!(
            !subjects.is_empty() || reading != Outcome::Clean,
            "the input has no {}",
            wanted.join(" or ")
        );
        if let Some(live) = live.as_mut().filter(|_| self.prefer_live) {
            let versions = live.versions_of(&subjects, namespace.as_deref())?;
            subjects =
                versions.into_iter().zip(subjects).map(|(live, given)| live.unwrap_or(given)).collect();
        }

        let policy = Policy::new()?;
        let references = references(&policy, &subjects, &settings)?;
        let targets: Vec<_> = references.iter().flatten().map(|reference| reference.target.clone()).collect();
        let fetched =
            live.as_mut().map(|live| live.fetch_if_possible(&targets)).transpose()?.unwrap_or_default();
        let indexes =
            if self.prefer_live { [&fetched, &manifests] } else { [&manifests, &fetched] }.map(Index::new);
        let (answers, errors): (Vec<_>, Vec<_>) =
            subjects.par_iter().zip(&given).zip(&references).partition_map(
                |((subject, given), references)| {
                    let related = related(
                        references,
                        &indexes,
                        given,
                        subject.id.namespace.as_ref().or(namespace.as_ref()),
                    );
                    let call = Call {
                        policy: &policy,
                        subject: &subject.json,
                        related: &json_of(&related),
                        settings: &settings,
                    };
                    question(call)
                        .map_or_else(|error| Either::Right(blame(error, subject, &related)), Either::Left)
                },
            );
        Ok((answers, reading.max(output::failures(&errors))))
    }

    fn among(&self, manifests: &Manifests) -> Manifests {
        let is_subject = |manifest: &&Arc<Manifest>| {
            self.kinds.iter().any(|(group, kind)| manifest.id.group() == *group && manifest.id.kind == *kind)
        };
        manifests.iter().filter(is_subject).cloned().collect()
    }
}

/// What each of `subjects` needs.
pub fn references(
    policy: &Policy,
    subjects: &Manifests,
    settings: &[Setting],
) -> Result<Vec<Vec<Reference>>> {
    let of = |subject: &Arc<Manifest>| {
        policy.traffic_references(&subject.json, settings).map_err(|error| blame(error, subject, &[]))
    };
    subjects.par_iter().map(of).collect()
}

pub fn json_of(manifests: &Manifests) -> Vec<String> {
    manifests.iter().map(|manifest| manifest.json.clone()).collect()
}

/// Each object once, from the first index that has it. One that names no namespace is in `home`.
fn related(
    references: &[Reference],
    indexes: &[Index],
    subject: &Manifest,
    home: Option<&String>,
) -> Manifests {
    let mut seen = HashSet::new();
    let found = references
        .iter()
        .flat_map(|reference| indexes.iter().flat_map(|index| index.find(reference, subject)));
    found
        .filter(|found| {
            seen.insert((
                found.id.group(),
                &found.id.kind,
                &found.id.name,
                found.id.namespace.as_ref().or(home),
            ))
        })
        .cloned()
        .collect()
}
