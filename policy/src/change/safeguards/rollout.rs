//! The steps, waits and switches of a Rollout that go or shrink.

use super::Losses;
use crate::model::duration::pause_seconds;
use crate::model::rollout::{Canary, Rollout};
use crate::model::{Node, Object};

pub(super) fn compare<'a>(old: Object<'a>, new: Object<'a>, lost: &mut Losses) {
    let abort = "spec.progressDeadlineAbort";
    if old.at(abort).is_true() && !new.at(abort).is_true() {
        lost.add(old.at(abort), "a release that misses its deadline is no longer aborted".to_owned());
    }
    let ready = |rollout: Object| rollout.at("spec.minReadySeconds").int().unwrap_or(0);
    lost.if_shorter(old.at("spec.minReadySeconds"), "`minReadySeconds`", ready(old), ready(new));

    let (old, new) = (Rollout(old), Rollout(new));
    for gate in manual_gates(old).into_iter().skip(manual_gates(new).len()) {
        lost.add(gate, "a pause until someone promotes is removed".to_owned());
    }
    // A wait that now lasts until someone promotes is no shorter.
    if manual_gates(new).len() <= manual_gates(old).len()
        && let Some(((at, was), (_, is))) = paused_seconds(old).zip(paused_seconds(new))
    {
        lost.if_shorter(at, "the time in pauses", was, is);
    }
    if let Some((old, new)) = old.canary().zip(new.canary()) {
        canary(old, new, lost);
    }
    if let Some((old, new)) = old.blue_green().zip(new.blue_green()) {
        scale_down_delay(old, new, lost);
    }
}

fn manual_gates(rollout: Rollout<'_>) -> Vec<Node<'_>> {
    let pauses = rollout.canary().into_iter().flat_map(|canary| canary.steps_of("pause"));
    let switch = rollout.0.at("spec.strategy.blueGreen.autoPromotionEnabled");
    pauses
        .filter(|pause| !pause.get("duration").exists())
        .chain((switch.bool() == Some(false)).then_some(switch))
        .collect()
}

/// The sum of the timed pauses, and the field that holds them. `None` if one is not a duration.
fn paused_seconds(rollout: Rollout<'_>) -> Option<(Node<'_>, i64)> {
    let Some(canary) = rollout.canary() else {
        let delay = rollout.0.at("spec.strategy.blueGreen.autoPromotionSeconds");
        return Some((delay, delay.int().filter(|_| manual_gates(rollout).is_empty()).unwrap_or(0)));
    };
    let mut durations =
        canary.steps_of("pause").map(|pause| pause.get("duration")).filter(|duration| duration.exists());
    let sum = durations.try_fold(0, |sum, duration| Some(pause_seconds(duration)?.saturating_add(sum)))?;
    Some((canary.0.get("steps"), sum))
}

fn canary<'a>(old: Canary<'a>, new: Canary<'a>, lost: &mut Losses) {
    for (kind, name) in [("experiment", "an experiment"), ("plugin", "a plugin")] {
        for step in old.steps_of(kind).skip(new.steps_of(kind).count()) {
            lost.add(step, format!("{name} step is removed"));
        }
    }
    let (was, is) = (first_percent(old), first_percent(new));
    if is > was {
        lost.add(old.0.get("steps"), format!("the first share of traffic rises from {was}% to {is}%"));
    }
    let start = |canary: Canary| canary.0.at("analysis.startingStep").int().unwrap_or(0);
    if old.0.get("analysis").exists() && start(new) > start(old) {
        let description =
            format!("the background analysis starts at step {}, not {}", start(new), start(old));
        lost.add(new.0.at("analysis.startingStep"), description);
    }
    match (old.traffic_routing(), new.traffic_routing()) {
        (Some(routing), None) => {
            lost.add(
                routing,
                "`trafficRouting` is removed, so the number of pods decides each share".to_owned(),
            );
        }
        (Some(_), Some(_)) => {
            let dynamic = new.0.get("dynamicStableScale");
            if dynamic.is_true() && !old.0.get("dynamicStableScale").is_true() {
                lost.add(
                    dynamic,
                    "the stable pods now shrink during a release, so an abort is slower".to_owned(),
                );
            } else {
                scale_down_delay(old.0, new.0, lost);
            }
        }
        _ => {}
    }
}

/// The share of traffic that a new version gets first.
fn first_percent(canary: Canary) -> f64 {
    let first = canary.steps_of("setWeight").filter_map(Node::number).find(|weight| *weight > 0.0);
    first.map_or(100.0, |weight| weight * 100.0 / canary.max_traffic_weight().max(1) as f64)
}

fn scale_down_delay(old: Node, new: Node, lost: &mut Losses) {
    let key = "scaleDownDelaySeconds";
    let [was, is] = [old.get(key).int(), new.get(key).int()].map(|seconds| seconds.unwrap_or(30));
    lost.if_shorter(old.get(key), "the time for which the old pods are kept", was, is);
}
