//! The evidence for a verdict, in words. It does not change while only time passes.

use super::blame::Sick;
use super::fields::{condition, count, holds, progressing_for};
use super::pod::Pod;
use super::pods::{Pods, is_active, is_blue_green};
use super::release::{MissedWeight, Release, flagger};
use super::standing::{Cause, Standing};
use super::wait::Wait;
use super::words::{in_brackets, place, to_the_second, troubles};
use crate::api::progress::Phase;
use crate::model::Kind;
use crate::model::duration::in_words;
use crate::wording::counted;

/// More kinds of trouble than this bury the main one.
const MOST_TROUBLES: usize = 3;

pub(super) fn explain(standing: &Standing) -> String {
    let Standing { release, state, phase, .. } = *standing;
    let (place, tally) = (place(release), tally(&release.pods));
    let deadline = in_words(release.deadline.as_secs().unsigned_abs());
    let headline = match (phase, standing.cause(), state.wait(release)) {
        (Phase::Complete, ..) => return format!("fully released: {tally}"),
        (Phase::Aborted, ..) => return aborted(release),
        (_, Some(Cause::Rejected), _) => "no release can begin".to_owned(),
        (_, Some(Cause::NoProgress), _) => {
            format!("no progress within {deadline}{place}: {}", history(standing))
        }
        (_, Some(Cause::PodsDown), _) => format!("new pods have kept failing for {deadline}{place}: {tally}"),
        (_, Some(Cause::PauseOverdue(end)), _) => {
            format!("the pause{place} should have ended at {}: {tally}", to_the_second(end))
        }
        (_, Some(Cause::WeightMissed), _) => format!("without its weight for {deadline}{place}: {tally}"),
        (Phase::Waiting, _, Some(wait)) => format!("{}{place}: {tally}", waiting_for(release, wait)),
        _ => format!("under way{place}: {}", history(standing)),
    };
    let mut parts = vec![headline];
    parts.extend(release.missed_weight.map(|MissedWeight { asked, given }| {
        format!("`setWeight: {asked}` counts as done, but the router was given {given}")
    }));
    parts.extend(controller_trouble(standing));
    // Until then, these are the pods of the last release.
    if state.is_observed(release) {
        parts.extend(pod_troubles(&release.pods.seen));
        parts.extend(stable_trouble(standing));
    }
    parts.join("; ")
}

fn tally(pods: &Pods) -> String {
    format!("{} of {} available", pods.available, counted(pods.wanted, "new pod"))
}

fn history(Standing { release, state, .. }: &Standing) -> String {
    let (tally, at) = (tally(&release.pods), to_the_second(state.progress_at.0));
    let settling = release.pods.ready.saturating_sub(release.pods.available);
    match (state.best, state.falls) {
        _ if settling > 0 && !release.min_ready().is_zero() => {
            format!("{tally}, and {settling} ready and waiting out `minReadySeconds`")
        }
        (0, _) => format!("{tally}, and none since {at}"),
        (best, 0) => format!("{tally}, best {best} at {at}"),
        (best, falls) => format!("{tally}, best {best} at {at}, fell back {}", counted(falls, "time")),
    }
}

fn waiting_for(release: &Release, wait: Wait) -> String {
    match wait {
        Wait::Suspended if release.workload.is(Kind::FLAGGER_CANARY) => "paused by `spec.suspend`".to_owned(),
        Wait::Suspended => "paused by `spec.paused`".to_owned(),
        Wait::Pause { reason, .. } => format!("paused{}", in_brackets(reason)),
        Wait::Approval { hook, is_certain: true, .. } => format!("waiting for a `{hook}` webhook"),
        Wait::Approval { hook, .. } => format!("probably waiting for a `{hook}` webhook"),
        Wait::Analysis { run } => format!("waiting for analysis{}", in_brackets(run)),
        Wait::Experiment { name } => format!("waiting for an experiment{}", in_brackets(name)),
        Wait::ScaleDownDelay { until } => format!("keeping old pods until {}", to_the_second(until)),
    }
}

fn aborted(release: &Release) -> String {
    let workload = release.workload;
    if !workload.is(Kind::FLAGGER_CANARY) {
        let message = progressing_for(workload, "RolloutAborted").and_then(|it| it.get("message").text());
        let repeated = || workload.at("status.message").text()?.strip_prefix("RolloutAborted: ");
        return format!("aborted{}", in_brackets(message.or_else(repeated)));
    }
    let message = condition(workload, "Promoted").and_then(|promoted| promoted.get("message").text());
    match (flagger::phase(workload), count(workload.at("status.canaryWeight"))) {
        ("Failed", 0) => format!("Flagger failed the release and rolled it back{}", in_brackets(message)),
        ("Failed", weight) => {
            format!("Flagger failed the release, and the canary keeps a weight of {weight}")
        }
        _ => "the Canary is being deleted".to_owned(),
    }
}

fn controller_trouble(standing: &Standing) -> Option<String> {
    let Standing { release, state, phase, .. } = *standing;
    let (workload, pods) = (release.workload, &release.pods);
    if let Some(rejection) = release.rejection() {
        return Some(format!("the controller rejects the spec{}", in_brackets(rejection.message)));
    }
    if !state.is_observed(release) || workload.status().is_empty() {
        let of = release.lender.map(|lender| format!(" of {lender}")).unwrap_or_default();
        return Some(format!("the controller has not yet acted on the latest spec{of}"));
    }
    let mut creators = pods.replica_set.into_iter().chain([workload]);
    if let Some(failure) = creators.find_map(|object| condition(object, "ReplicaFailure").filter(holds)) {
        return Some(format!("pods cannot be created{}", in_brackets(failure.get("message").text())));
    }
    let previewing = is_blue_green(workload) && !is_active(workload);
    let hint = match standing.sick {
        _ if phase != Phase::Stalled => return None,
        Sick::Neither if release.has_all_pods() && pods.old > 0 && !previewing && release.wait.is_none() => {
            format!("{} left", counted(pods.old, "old pod"))
        }
        Sick::Neither if pods.wanted > 0 && pods.available >= pods.wanted => {
            "the pods are up, so look at the controller and the traffic router".to_owned()
        }
        _ if previewing && pods.replica_set.is_none() && pods.seen.is_empty() => {
            "a blue-green status does not count preview pods, so give the ReplicaSets too".to_owned()
        }
        _ => format!("the controller has timed out{}", in_brackets(release.timeout()?.message)),
    };
    Some(hint)
}

fn stable_trouble(standing: &Standing) -> Option<String> {
    let stable = standing.release.stable.as_ref()?;
    let lead = match (standing.phase, standing.sick) {
        (Phase::Stalled, Sick::Stable) => "the stable version is unhealthy",
        (Phase::Stalled, Sick::Both) => "the stable version is unhealthy too",
        (Phase::Waiting, _) if stable.is_short() => "the stable version lacks pods",
        _ => return None,
    };
    let tally = format!("{lead}: {} of {} ready", stable.ready, counted(stable.wanted, "pod"));
    Some([vec![tally], pod_troubles(&stable.seen)].concat().join(", "))
}

/// The commonest troubles, each with the detail of one pod that has it, and then the restarts.
fn pod_troubles(pods: &[Pod]) -> Vec<String> {
    let described = troubles(pods).take(MOST_TROUBLES).map(|(trouble, pods)| {
        format!("{}: {}{}", trouble.kind, counted(pods.len(), "pod"), in_brackets(trouble.detail.as_deref()))
    });
    let restarts: u64 = pods.iter().map(|pod| pod.restarts()).sum();
    described.chain((restarts > 0).then(|| counted(restarts, "restart"))).collect()
}
