//! Phrases that a verdict's reason and an account share.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;

use super::fields::count;
use super::pod::{Pod, Trouble};
use super::release::{Release, flagger};
use crate::model::rollout::Canary;
use crate::model::{Kind, Object};

/// Such as " at step 2 of 5", or nothing.
pub(super) fn place(release: &Release) -> String {
    if release.workload.is(Kind::FLAGGER_CANARY) {
        return format!(" in {}", flagger_place(release.workload));
    }
    let steps = Canary::of(release.workload).map_or(0, |canary| canary.steps().count());
    match release.step_index() {
        Some(index) if (index as usize) < steps => format!(" at step {} of {steps}", index + 1),
        Some(_) if steps > 0 => " after the last step".to_owned(),
        _ => String::new(),
    }
}

/// Such as "phase Progressing (weight 20 of 50, failed checks 1 of 5)".
pub(super) fn flagger_place(canary: Object) -> String {
    let counts = [
        ("weight", "canaryWeight", "maxWeight"),
        ("iteration", "iterations", "iterations"),
        ("failed checks", "failedChecks", "threshold"),
    ];
    let counts = counts.into_iter().filter_map(|(name, reached, most)| {
        let reached = Some(count(canary.status().get(reached))).filter(|reached| *reached > 0)?;
        let most = canary.at("spec.analysis").get(most).int().map(|most| format!(" of {most}"));
        Some(format!("{name} {reached}{}", most.unwrap_or_default()))
    });
    let phase = Some(flagger::phase(canary)).filter(|phase| !phase.is_empty()).unwrap_or("Initializing");
    format!("phase {phase}{}", in_brackets(Some(&counts.collect::<Vec<_>>().join(", "))))
}

/// Each kind of trouble with the pods that have it, the commonest first.
pub(super) fn troubles<'a>(pods: &[Pod<'a>]) -> impl Iterator<Item = (Trouble<'a>, Vec<Pod<'a>>)> + use<'a> {
    let mut kinds = BTreeMap::new();
    for (trouble, pod) in pods.iter().filter_map(|pod| Some((pod.trouble()?, *pod))) {
        kinds.entry(trouble.kind).or_insert((trouble, Vec::new())).1.push(pod);
    }
    std::iter::from_fn(move || {
        let (kind, _) = kinds.iter().min_by_key(|(_, (_, pods))| Reverse(pods.len()))?;
        kinds.remove(*kind)
    })
}

pub(super) fn in_brackets(text: Option<&str>) -> String {
    text.filter(|text| !text.is_empty()).map(|text| format!(" ({text})")).unwrap_or_default()
}

pub(super) fn to_the_second(time: Timestamp) -> String {
    format!("{time:.0}")
}
