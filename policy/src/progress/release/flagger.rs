//! A Flagger Canary's release: its target runs the new version, which is then copied to the primary.

use jiff::{SignedDuration, Timestamp};

use super::Release;
use crate::model::flagger::FlaggerCanary;
use crate::model::{Kind, Object, duration};
use crate::progress::digest::digest;
use crate::progress::family::uid;
use crate::progress::fields::{
    changed_at, condition, count, created_at, is_current, later, progress_deadline, revision_number, time,
    updated_at,
};
use crate::progress::pods::{Family, Pods};
use crate::progress::template::{images, promoted_digest};
use crate::progress::wait::Wait;

/// Flagger scales its target just before it writes a phase, and the target's status follows later.
const SETTLING: SignedDuration = SignedDuration::from_secs(10);

/// The target or the primary.
struct Part<'a> {
    object: Object<'a>,
    pods: Pods<'a>,
}

pub(super) fn read<'a>(canary: Object<'a>, related: &[Object<'a>], now: Timestamp) -> Release<'a> {
    let [target, primary] = find_parts(canary, related)
        .map(|object| object.map(|object| Part { object, pods: Family::of(object, related).new_pods() }));
    let phase = phase(canary);
    let is_done = matches!(phase, "Initialized" | "Succeeded");
    let has_failed = matches!(phase, "Failed" | "Terminating" | "Terminated");

    // Flagger looks once an interval, and its status names the template by a hash that only Go can make.
    let may_lag = (is_done || matches!(phase, "Failed" | "WaitingPromotion"))
        && !both(&target, &primary).is_some_and(|(target, primary)| is_copy(target, primary));
    let has_new_image = both(&target, &primary).is_some_and(|(target, primary)| {
        let (new, old) = (images(target), images(primary));
        is_done && new != old && !new.is_empty() && !old.is_empty()
    });
    let is_behind = has_new_image || may_lag && target.as_ref().is_some_and(|part| is_newer(part, canary));
    let is_current = [&target, &primary].into_iter().flatten().all(|part| is_current(part.object));

    let lender = target.as_ref().map(|target| target.object);
    let is_on_primary = is_done || matches!(phase, "" | "Initializing" | "Promoting" | "Finalising");
    let (new, stable) = match primary {
        Some(primary) if is_on_primary && !is_behind => (Some(primary), None),
        primary => (target, primary.map(|primary| primary.pods)),
    };
    let pods = new.map(|part| part.pods).unwrap_or_default();
    let is_up = pods.available >= pods.wanted && pods.old == 0;
    let is_ready = is_up && !stable.as_ref().is_some_and(Pods::is_short);
    Release {
        workload: canary,
        lender,
        stable,
        replicas: pods.wanted,
        wait: wait(canary, is_ready, now),
        revision: canary.at("status.lastAppliedSpec").text().unwrap_or_default(),
        stage: stage(canary),
        deadline: progress_deadline(canary).max(interval(canary).saturating_mul(2)),
        is_observed: is_current && !is_behind,
        may_lag,
        is_aborted: has_failed && !is_behind,
        is_promoted: is_done && !is_behind,
        // With `skipAnalysis`, Flagger says `Succeeded` before the primary has its new pods.
        is_finished: is_done && is_up,
        finished_before: is_done
            && !FlaggerCanary(canary).skips_analysis()
            && pods.old == 0
            && pods.available > 0,
        missed_weight: None,
        pods,
    }
}

pub fn phase(canary: Object<'_>) -> &str {
    canary.at("status.phase").str().unwrap_or_default()
}

/// The kind and the names of the target and the primary.
pub fn parts(canary: Object) -> Option<(Kind<'static>, [String; 2])> {
    let (kind, name) = FlaggerCanary::of(canary)?.workload()?;
    name.text().map(|name| (kind, [name.to_owned(), format!("{name}-primary")]))
}

/// The target and the primary, as far as they were given.
pub fn find_parts<'a>(canary: Object, related: &[Object<'a>]) -> [Option<Object<'a>>; 2] {
    let Some((kind, names)) = parts(canary) else { return [None, None] };
    names.map(|name| related.iter().copied().find(|object| object.is_named(kind, canary.namespace(), &name)))
}

/// When Flagger last wrote a phase, a weight or a count.
pub fn moved_at(canary: Object) -> Option<Timestamp> {
    time(canary.at("status.lastTransitionTime"))
}

/// When it entered its phase.
pub fn phase_began(canary: Object) -> Option<Timestamp> {
    condition(canary, "Promoted").and_then(updated_at).or(moved_at(canary))
}

fn both<'a>(target: &Option<Part<'a>>, primary: &Option<Part<'a>>) -> Option<(Object<'a>, Object<'a>)> {
    Some((target.as_ref()?.object, primary.as_ref()?.object))
}

fn is_copy(target: Object, primary: Object) -> bool {
    promoted_digest(target).is_some_and(|digest| Some(digest) == promoted_digest(primary))
}

/// Whether the target got a revision after the Canary entered its phase. A rollback reuses a ReplicaSet,
/// and shows only in the condition.
fn is_newer(target: &Part, canary: Object) -> bool {
    let Some(began) = phase_began(canary).filter(|_| revision_number(target.object) > Some(1)) else {
        return false;
    };
    let created = target.pods.replica_set.and_then(created_at);
    let updated =
        condition(target.object, "Progressing").and_then(updated_at).filter(|_| target.pods.wanted == 0);
    created > Some(began) || updated > Some(later(began, SETTLING))
}

/// A failed check counts as a step, since Flagger rolls back by itself after enough of them.
fn stage(canary: Object) -> String {
    let counts = ["canaryWeight", "iterations", "failedChecks"].map(|key| count(canary.status().get(key)));
    // A release of new configuration has the same `lastAppliedSpec` as the one before it.
    let began = condition(canary, "Promoted").and_then(changed_at);
    digest(&[
        uid(canary).unwrap_or_default(),
        canary.at("status.lastAppliedSpec").text().unwrap_or_default(),
        phase(canary),
        &format!("{} {} {}", counts[0], counts[1], counts[2]),
        &began.map(|began| began.to_string()).unwrap_or_default(),
    ])
}

fn interval(canary: Object) -> SignedDuration {
    let stated = canary.at("spec.analysis.interval").text().and_then(duration::seconds);
    SignedDuration::from_secs(stated.unwrap_or(60).max(0))
}

fn wait(canary: Object<'_>, is_ready: bool, now: Timestamp) -> Option<Wait<'_>> {
    const BEFORE_MORE_TRAFFIC: &str = "confirm-traffic-increase";
    let approval = |hook| Some(Wait::Approval { hook, is_certain: true, began: phase_began(canary) });
    // Flagger records nothing while this webhook holds it.
    let is_quiet = || moved_at(canary).is_none_or(|at| now >= later(at, interval(canary).saturating_mul(2)));
    let may_be_held =
        || FlaggerCanary(canary).webhooks().any(|hook| hook.get("type").str() == Some(BEFORE_MORE_TRAFFIC));
    match phase(canary) {
        _ if canary.at("spec.suspend").is_true() => Some(Wait::Suspended),
        "Waiting" => approval("confirm-rollout"),
        "WaitingPromotion" => approval("confirm-promotion"),
        "Progressing" if is_ready && may_be_held() && is_quiet() => {
            Some(Wait::Approval { hook: BEFORE_MORE_TRAFFIC, is_certain: false, began: moved_at(canary) })
        }
        _ => None,
    }
}
