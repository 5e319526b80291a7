//! Traffic weights and replica counts: now, for a whole release, and for a pipeline.
//!
//! One engine serves them all. A Rollout is read into a `Strategy` and a `State`, `weight` chooses a
//! `Split` for those, and `replicas` the sizes. `rehearsal` runs every step through the same two.

pub(crate) mod needs;
pub(crate) mod number;
pub(crate) mod plan;
pub(crate) mod rehearsal;
pub(crate) mod size;
pub(crate) mod split;
pub(crate) mod strategy;

mod decision;
mod patch;
mod pipeline;
mod reason;
mod replicas;
mod state;
#[cfg(test)]
mod tests;
mod weight;

use crate::api::traffic::{Decision, Procedure, Release, Routing, Split};
use crate::api::validate::Reference;
use crate::api::{InvalidInput, Setting};
use crate::excerpt::Excerpts;
use crate::model::rollout::Rollout;
use crate::model::{Document, Object};
use crate::releases::ArgoVersion;
use crate::settings::{Settings, value_of};

/// The objects that the other functions read beside this one.
pub fn references(subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, InvalidInput> {
    with_objects(subject, &[], settings, |subject, _| Ok(needs::of(subject)))
}

/// The split and the replica counts that are right for a Rollout at this moment.
pub fn weights(rollout: &str, related: &[String], settings: &[Setting]) -> Result<Decision, InvalidInput> {
    with_objects(rollout, related, settings, |subject, related| {
        decision::decide(as_rollout(subject)?, related, settings)
    })
}

/// The patches that give `split` to the routes that a Rollout owns among `related`.
pub fn patches(
    rollout: &str,
    related: &[String],
    split: &Split,
    settings: &[Setting],
) -> Result<Routing, InvalidInput> {
    let split = split.try_into()?;
    with_objects(rollout, related, settings, |subject, related| {
        Ok(patch::routing(as_rollout(subject)?, related, &split))
    })
}

/// The next release of a Rollout or a Flagger Canary.
pub fn plan(subject: &str, related: &[String], settings: &[Setting]) -> Result<Release, InvalidInput> {
    with_objects(subject, related, settings, |subject, related| {
        let mut release = plan::plan(subject, related, settings)?;
        release.notes.extend(plan::check_acceptance(subject, related, settings)?);
        Ok(release)
    })
}

/// The objects that [`plan`] and [`current_stage`] read beside this one.
pub fn plan_references(subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, InvalidInput> {
    with_objects(subject, &[], settings, |subject, _| Ok(needs::of_plan(subject)))
}

/// The index in the plan's stages that a release under way has reached.
pub fn current_stage(
    subject: &str,
    related: &[String],
    settings: &[Setting],
) -> Result<Option<u32>, InvalidInput> {
    with_objects(subject, related, settings, |subject, related| {
        Ok(plan::current_stage(subject, related, &plan::plan(subject, related, settings)?.stages))
    })
}

/// One phase of a canary that a pipeline runs with plain Deployments.
pub fn canary(
    phase: &str,
    manifests: &[String],
    live: &[String],
    settings: &[Setting],
) -> Result<Procedure, InvalidInput> {
    let namespace = value_of(settings, "namespace");
    let (manifests, live) =
        (Document::parse_all(manifests, namespace)?, Document::parse_all(live, namespace)?);
    pipeline::procedure(phase, &objects(&manifests), &objects(&live), settings)
}

fn with_objects<T>(
    subject: &str,
    related: &[String],
    settings: &[Setting],
    answer: impl for<'a> Fn(Object<'a>, &'a [Object<'a>]) -> Result<T, InvalidInput>,
) -> Result<T, InvalidInput> {
    let namespace = value_of(settings, "namespace");
    let answer_from = |excerpts: &Excerpts| {
        let subject = Document::parse(subject)?.in_namespace(namespace);
        let mut documents = Vec::with_capacity(related.len());
        for (index, json) in related.iter().enumerate() {
            let document = excerpts.parse(index, json, Document::parse)?;
            documents.push(document.in_namespace(namespace).numbered(index as u32));
        }
        answer(subject.object(), &objects(&documents))
    };
    Excerpts::answer(subject, related, answer_from, |_, _| false)
}

fn objects<'a>(documents: &'a [Document]) -> Vec<Object<'a>> {
    documents.iter().map(Document::object).collect()
}

/// The release of Argo Rollouts whose arithmetic holds for `subject`.
fn argo_for(subject: Object, settings: &[Setting]) -> Result<Option<ArgoVersion>, InvalidInput> {
    Ok(Settings::parse(settings)?.for_subject(subject).argo)
}

fn as_rollout(object: Object<'_>) -> Result<Rollout<'_>, InvalidInput> {
    Rollout::of(object).ok_or_else(|| InvalidInput::at(object.at("kind"), "only a Rollout has weights"))
}

fn no_strategy(rollout: Rollout) -> InvalidInput {
    InvalidInput::at(rollout.0.at("spec.strategy"), "the strategy must be `canary` or `blueGreen`")
}
