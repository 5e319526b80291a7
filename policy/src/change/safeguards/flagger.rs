//! The checks of a Flagger Canary that go, or get easier to pass.

use super::Losses;
use crate::model::configuration::{Reading, flagger_tracking, is_tracked_by_flagger};
use crate::model::flagger::{FlaggerCanary, Metric};
use crate::model::running::template_of;
use crate::model::{Given, Node, duration};

pub(super) fn compare<'a>(before: &Given<'a>, after: &Given<'a>, lost: &mut Losses) {
    let (old, new) = (FlaggerCanary(before.subject()), FlaggerCanary(after.subject()));
    if new.skips_analysis() && !old.skips_analysis() {
        lost.add(new.0.at("spec.skipAnalysis"), "the analysis is skipped".to_owned());
    }
    for metric in old.metrics() {
        match new.metrics().find(|later| later.name() == metric.name()) {
            Some(later) => bounds(metric, later, lost),
            None => lost.add(metric.0, format!("metric `{}` is removed", metric.name())),
        }
    }
    for hook in old.webhooks().filter(|hook| !["event", "post-rollout"].contains(&type_of(*hook))) {
        let is_same = |later: Node| {
            type_of(later) == type_of(hook)
                && ["name", "url"].iter().any(|key| later.get(key).str() == hook.get(key).str())
        };
        if !new.webhooks().any(is_same) {
            lost.add(hook, format!("the {} webhook `{}` is removed", type_of(hook), hook.get("name")));
        }
    }
    pace(old.analysis(), new.analysis(), lost);

    let revert = "spec.revertOnDeletion";
    if old.0.at(revert).is_true() && !new.0.at(revert).is_true() {
        lost.add(old.0.at(revert), "deleting the Canary no longer restores the target".to_owned());
    }
    for Reading { source, .. } in template_of(new.0, after).map(Reading::all).unwrap_or_default() {
        if let Some((earlier, later)) = before.find_named(source).zip(after.find_named(source))
            && is_tracked_by_flagger(earlier)
            && !is_tracked_by_flagger(later)
        {
            lost.add(flagger_tracking(later), format!("changes to {later} no longer go through a release"));
        }
    }
}

fn type_of(webhook: Node<'_>) -> &str {
    webhook.get("type").text().unwrap_or("rollout")
}

fn bounds<'a>(old: Metric<'a>, new: Metric<'a>, lost: &mut Losses) {
    for (end, word) in [("min", "minimum"), ("max", "maximum")] {
        let (earlier, later) = (bound(old, end), bound(new, end));
        let how = match (earlier.and_then(Node::number), later.and_then(Node::number)) {
            (Some(_), None) => format!("loses its {word}"),
            (Some(was), Some(is)) if was != is && (is < was) == (end == "min") => {
                format!("has its {word} loosened from {was} to {is}")
            }
            _ => continue,
        };
        lost.add(earlier.unwrap_or(old.0), format!("metric `{}` {how}", old.name()));
    }
}

/// With no range, `threshold` is the success rate's minimum and any other metric's maximum.
fn bound<'a>(metric: Metric<'a>, end: &'a str) -> Option<Node<'a>> {
    match metric.0.get("thresholdRange").present() {
        Some(range) => Some(range.get(end)),
        None => {
            ((end == "min") == (metric.name() == Metric::SUCCESS_RATE)).then(|| metric.0.get("threshold"))
        }
    }
}

fn pace<'a>(old: Node<'a>, new: Node<'a>, lost: &mut Losses) {
    let both = |key| old.get(key).int().zip(new.get(key).int());
    let failures = |analysis: Node| analysis.get("threshold").int().unwrap_or(1).max(1);
    if failures(new) > failures(old) {
        let description = format!("a rollback takes {} failed checks, not {}", failures(new), failures(old));
        lost.add(old.get("threshold"), description);
    }
    if let Some((was, is)) = both("iterations").filter(|(was, is)| is < was) {
        lost.add(old.get("iterations"), format!("`iterations` falls from {was} to {is}"));
    }
    let first = |analysis: Node<'a>| {
        let step = Some(analysis.get("stepWeight")).filter(|step| step.int() > Some(0));
        step.or_else(|| analysis.get("stepWeights").items().next())
    };
    if let Some((was, is)) = first(old).zip(first(new)).filter(|(was, is)| is.int() > was.int()) {
        lost.add(was, format!("the first share of traffic rises from {was}% to {is}%"));
    } else if let Some((was, is)) = weight_steps(old).zip(weight_steps(new)).filter(|(was, is)| is < was) {
        lost.add(old, format!("the number of weights that are checked falls from {was} to {is}"));
    }
    let interval = |analysis: Node| analysis.get("interval").str().and_then(duration::seconds).unwrap_or(60);
    lost.if_shorter(old.get("interval"), "the time at each step", interval(old), interval(new));
}

fn weight_steps(analysis: Node) -> Option<u64> {
    let positive = |key| analysis.get(key).int().filter(|number| *number > 0).map(i64::unsigned_abs);
    match positive("stepWeight") {
        Some(step) => Some(positive("maxWeight").unwrap_or(100).div_ceil(step)),
        None => Some(analysis.get("stepWeights").items().count() as u64).filter(|count| *count > 0),
    }
}
