//! The evidence for a verdict, in words. It does not change while only time passes.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::pods::{condition, count, holds, is_active};
use super::release::Release;
use super::state::State;
use super::wait::Wait;
use crate::api::progress::Phase;
use crate::model::duration::in_words;
use crate::model::rollout::{Canary, Rollout};
use crate::model::{Node, Object};
use crate::wording::counted;

/// More kinds of trouble than this bury the main one.
const MOST_TROUBLES: usize = 3;

/// The most characters quoted from one field.
pub(super) const LONGEST_QUOTE: usize = 200;

pub(super) fn explain(phase: Phase, release: &Release, state: &State) -> String {
    let place = place(release);
    let headline = match (phase, release.wait) {
        (Phase::Complete, _) => return format!("fully released: {}", tally(release)),
        (Phase::Aborted, _) => return format!("aborted{}", in_brackets(abort_message(release.workload))),
        (Phase::Waiting, Some(wait)) => format!("{}{place}: {}", waiting_for(wait), tally(release)),
        (Phase::Stalled, _) => {
            let deadline = in_words(release.deadline().as_secs().unsigned_abs());
            format!("no progress within {deadline}{place}: {}", history(release, state))
        }
        _ => format!("under way{place}: {}", history(release, state)),
    };
    let mut parts = vec![headline];
    parts.extend(controller_trouble(phase, release));
    parts.extend(pod_troubles(&release.pods.seen));
    parts.join("; ")
}

fn place(release: &Release) -> String {
    let steps = Canary::of(release.workload).map_or(0, |canary| canary.steps().count());
    match release.step_index() {
        Some(index) if (index as usize) < steps => format!(" at step {} of {steps}", index + 1),
        Some(_) if steps > 0 => " after the last step".to_owned(),
        _ => String::new(),
    }
}

fn tally(release: &Release) -> String {
    format!("{} of {} available", release.pods.available, counted(release.pods.wanted, "new pod"))
}

fn history(release: &Release, state: &State) -> String {
    let (tally, at) = (tally(release), to_the_second(state.progress_at));
    match (state.best, state.falls) {
        (0, _) => format!("{tally}, and none since {at}"),
        (best, 0) => format!("{tally}, best {best} at {at}"),
        (best, falls) => format!("{tally}, best {best} at {at}, fell back {}", counted(falls, "time")),
    }
}

fn waiting_for(wait: Wait) -> String {
    match wait {
        Wait::Suspended => "paused by `spec.paused`".to_owned(),
        Wait::Pause { reason, .. } => format!("paused{}", in_brackets(reason)),
        Wait::Analysis { run } => format!("waiting for analysis{}", in_brackets(run)),
        Wait::Experiment { name } => format!("waiting for an experiment{}", in_brackets(name)),
        Wait::ScaleDownDelay { until } => format!("keeping old pods until {}", to_the_second(until)),
    }
}

fn abort_message(rollout: Object<'_>) -> Option<&str> {
    let aborted = |condition: &Node| condition.get("reason").str() == Some("RolloutAborted");
    condition(rollout, "Progressing").filter(aborted)?.get("message").text()
}

fn controller_trouble(phase: Phase, release: &Release) -> Option<String> {
    let (workload, pods) = (release.workload, &release.pods);
    let explained = |text: &str, cause: Node| format!("{text}{}", in_brackets(cause.get("message").text()));
    if let Some(rejection) = release.rejection() {
        return Some(explained("the controller rejects the spec", rejection));
    }
    if !release.is_observed() || workload.status().is_empty() {
        return Some("the controller has not yet acted on the latest spec".to_owned());
    }
    let mut creators = pods.replica_set.into_iter().chain([workload]);
    if let Some(failure) = creators.find_map(|object| condition(object, "ReplicaFailure").filter(holds)) {
        return Some(explained("pods cannot be created", failure));
    }
    let previewing = Rollout::of(workload).and_then(Rollout::blue_green).is_some() && !is_active(workload);
    let hint = match () {
        () if phase != Phase::Stalled => return None,
        () if release.has_all_pods() && pods.old > 0 && !previewing => {
            format!("{} left", counted(pods.old, "old pod"))
        }
        () if pods.wanted > 0 && pods.available >= pods.wanted => {
            "the pods are up, so look at the controller and the traffic router".to_owned()
        }
        () if previewing && pods.replica_set.is_none() && pods.seen.is_empty() => {
            "a blue-green status does not count preview pods, so give the ReplicaSets too".to_owned()
        }
        () => return None,
    };
    Some(hint)
}

/// The commonest troubles, each with the detail of one pod that has it, and then the restarts.
fn pod_troubles(pods: &[Object]) -> Vec<String> {
    let mut kinds: BTreeMap<&str, (usize, Option<String>)> = BTreeMap::new();
    for (kind, detail) in pods.iter().filter_map(|pod| trouble(*pod)) {
        kinds.entry(kind).or_insert((0, detail)).0 += 1;
    }
    let commonest = || {
        let (kind, _) = kinds.iter().min_by_key(|(_, (pods, _))| std::cmp::Reverse(*pods))?;
        kinds.remove_entry(*kind)
    };
    let described = std::iter::from_fn(commonest).take(MOST_TROUBLES).map(|(kind, (pods, detail))| {
        format!("{}: {}{}", quote(kind), counted(pods, "pod"), in_brackets(detail.as_deref()))
    });
    let restarts =
        pods.iter().flat_map(|pod| containers(*pod)).map(|status| count(status.get("restartCount")));
    let restarts: u64 = restarts.map(u64::from).sum();
    described.chain((restarts > 0).then(|| counted(restarts, "restart"))).collect()
}

fn trouble(pod: Object<'_>) -> Option<(&str, Option<String>)> {
    if condition(pod, "Ready").filter(holds).is_some() {
        return None;
    }
    if let Some(unscheduled) = condition(pod, "PodScheduled").filter(|scheduled| !holds(scheduled)) {
        return Some(("unschedulable", unscheduled.get("message").text().map(str::to_owned)));
    }
    let stuck = containers(pod).find_map(|container| {
        let waiting =
            container.at("state.waiting.reason").text().filter(|reason| *reason != "PodInitializing");
        let exited = container.at("state.terminated");
        let failed = exited.get("reason").text().filter(|_| exited.get("exitCode").int() != Some(0));
        let reason = waiting.or(failed)?;
        Some((reason, container_detail(container, reason)))
    });
    stuck.or_else(|| {
        (pod.at("status.phase").str() == Some("Running")).then_some(("running but not ready", None))
    })
}

fn container_detail(container: Node, reason: &str) -> Option<String> {
    if reason.contains("Image") {
        return container.get("image").text().map(str::to_owned);
    }
    let name = container.get("name").text()?;
    let exit = container.at("state.terminated").present().unwrap_or(container.at("lastState.terminated"));
    Some(match (exit.get("exitCode").int(), exit.get("reason").text()) {
        (Some(code), Some(why)) if why != "Error" => format!("`{name}` exited with {code}, {why}"),
        (Some(code), _) => format!("`{name}` exited with {code}"),
        (None, _) => format!("`{name}`"),
    })
}

fn containers(pod: Object<'_>) -> impl Iterator<Item = Node<'_>> {
    pod.at("status.initContainerStatuses").items().chain(pod.at("status.containerStatuses").items())
}

fn in_brackets(text: Option<&str>) -> String {
    text.map(|text| format!(" ({})", quote(text))).unwrap_or_default()
}

fn quote(text: &str) -> String {
    text.chars().take(LONGEST_QUOTE).collect()
}

fn to_the_second(time: Timestamp) -> String {
    format!("{time:.0}")
}
