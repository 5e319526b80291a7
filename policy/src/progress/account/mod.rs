//! Why a release stands where it does, for someone who has to act on it.

mod analysis;
mod commands;
mod pods;
pub(super) mod routes;

use jiff::Timestamp;

use super::blame::Sick;
use super::fields::{condition, count, holds, time};
use super::needs::EVENT;
use super::pods::{is_active, is_blue_green};
use super::release::flagger;
use super::standing::{Standing, pause_end};
use super::wait::current_step;
use super::words::{flagger_place, in_brackets, place, to_the_second};
use crate::api::progress::{Account, Fact, Phase};
use crate::collect::Collect;
use crate::model::duration::in_words;
use crate::model::{Kind, Node, Object};

const MOST_EVENTS: usize = 4;

const ROUTING_RULES: &[&str] =
    &["conflict/self-heal-routing", "routing/", "alb/", "gateway/", "istio/", "nginx/", "smi/", "weight/"];
const ANALYSIS_RULES: &[&str] =
    &["analysis/empty-result-errors", "analysis/misspelt-argument", "analysis/wrong-scope", "experiment/"];
const FAILURE_RULES: &[&str] = &[
    "conflict/overlapping-selectors",
    "conflict/self-heal-replicas",
    "conflict/several-autoscalers",
    "flagger/deadline-too-short",
    "flagger/template-in-other-namespace",
    "flagger/unsupported-selector",
];

pub(super) fn of<'a>(standing: &Standing<'a>, related: &[Object<'a>]) -> Account {
    let Standing { release, phase, now, .. } = *standing;
    let verdict = standing.verdict();
    let is_bad = matches!(phase, Phase::Stalled | Phase::Aborted);
    let runs = analysis::Runs::of(standing, related);
    let traffic = routes::Traffic::of(standing, related);

    let mut facts = Vec::new();
    let mut add = |topic: &str, texts: Vec<String>| {
        facts.extend(texts.into_iter().map(|text| Fact { topic: topic.to_owned(), text }));
    };
    add("step", Vec::from_iter(step(standing)));
    add("controller", messages(release.workload, &verdict.reason));
    add("sick", Vec::from_iter(sick_side(standing)));
    add("new", pods::describe(&release.pods, release.template_holder()));
    add("stable", release.stable.iter().flat_map(pods::describe_stable).collect());
    add("analysis", runs.describe());
    add("traffic", traffic.lines);
    if phase != Phase::Complete {
        add("event", warnings(standing, related, now));
    }

    let suspects = [
        (is_bad, FAILURE_RULES),
        (traffic.is_wrong, ROUTING_RULES),
        (runs.failed().next().is_some(), ANALYSIS_RULES),
        (phase == Phase::Stalled && standing.sick == Sick::New, &["progress/no-deadline-abort"]),
        (phase == Phase::Waiting, &["progress/auto-promotion-ignored"]),
    ];
    let rules = suspects.into_iter().filter(|(applies, _)| *applies).flat_map(|(_, rules)| rules);
    let next = commands::next(standing, &runs, traffic.is_wrong);
    Account { verdict, facts, rules: rules.map(|rule| (*rule).to_owned()).collect(), next }
}

fn step(standing: &Standing) -> Option<String> {
    let Standing { release, state, phase, now, .. } = *standing;
    let (workload, wait) = (release.workload, state.wait(release));
    let with = |what: String, word: &str, time: Option<Timestamp>| match time {
        Some(time) => format!("{what}, {word} {}", with_age(time, now)),
        None => what,
    };
    if workload.is(Kind::FLAGGER_CANARY) {
        let since =
            if release.is_aborted { flagger::phase_began(workload) } else { flagger::moved_at(workload) };
        return Some(with(flagger_place(workload), "since", since));
    }
    let place = place(release);
    let place = Some(place.trim_start().trim_start_matches("at step ")).filter(|place| !place.is_empty());
    let name = match (place, current_step(workload).and_then(|step| step.fields().next())) {
        (Some(place), Some((kind, body))) => format!("{place} ({})", step_in_words(kind, body)),
        (Some(place), None) => place.to_owned(),
        _ if workload.is(Kind::DEPLOYMENT) => "rolling update".to_owned(),
        _ if is_active(workload) => "after the switch of the active Service".to_owned(),
        _ if is_blue_green(workload) => "preview".to_owned(),
        _ => "scaling up".to_owned(),
    };
    match (phase, wait) {
        (Phase::Complete, _) => None,
        _ if !state.is_observed(release) => None,
        // The controller has gone back to the first step, and keeps no record of the one that failed.
        (Phase::Aborted, _) => {
            Some(format!("aborted at {}", with_age(time(workload.at("status.abortedAt"))?, now)))
        }
        (_, Some(wait)) => {
            let began =
                wait.began().or(state.waiting_since.map(|since| since.0)).filter(|began| *began < now);
            let end = pause_end(wait, state).filter(|end| *end > now);
            Some(
                with(name, "since", began)
                    + &end.map(|end| format!(", until {}", to_the_second(end))).unwrap_or_default(),
            )
        }
        (_, None) => Some(with(name, "last progress at", Some(state.progress_at.0).filter(|at| *at < now))),
    }
}

fn step_in_words(kind: &str, body: Node) -> String {
    match body.get("duration").present().unwrap_or(body) {
        value if value.is_map() || !value.exists() => kind.to_owned(),
        value => format!("{kind}: {value}"),
    }
}

fn sick_side(Standing { release, phase, sick, state, .. }: &Standing) -> Option<String> {
    let has_cause = || release.pods.seen.iter().any(|pod| pod.is_looping());
    let side = match sick {
        _ if !state.is_observed(release) || *phase == Phase::Complete => return None,
        // Pods that are starting or being scaled down are not sick.
        Sick::New | Sick::Both if *phase != Phase::Stalled && !has_cause() => return None,
        Sick::Stable if *phase == Phase::Progressing => return None,
        Sick::Neither if *phase != Phase::Stalled => return None,
        Sick::Neither => "neither side: their pods are ready",
        Sick::New if release.stable.is_none() && release.is_promoted => "the only version that runs",
        Sick::New => "the new version",
        Sick::Stable => "the stable version, so an abort would not help",
        Sick::Both => "both versions, so an abort would not help",
    };
    Some(side.to_owned())
}

/// What the controller says, whole, unless the reason has quoted it.
fn messages(workload: Object, reason: &str) -> Vec<String> {
    let failing = |name, is_bad: bool| condition(workload, name).filter(|found| holds(found) == is_bad);
    let timed_out = failing("Progressing", false).filter(|found| found.get("status").str() == Some("False"));
    let conditions = [failing("ReplicaFailure", true), timed_out].into_iter().flatten();
    let messages = conditions.map(|found| found.get("message")).chain([workload.at("status.message")]);
    let mut said = reason.to_owned();
    let is_news = |message: &&str| {
        let is_news = !said.contains(message.split_once(": ").map_or(*message, |(_, rest)| rest));
        said += message;
        is_news
    };
    messages.filter_map(Node::text).filter(is_news).map(str::to_owned).collect()
}

/// The latest Warning Events of this release. Flagger says only there which check failed.
fn warnings(Standing { release, .. }: &Standing, related: &[Object], now: Timestamp) -> Vec<String> {
    let workload = release.workload;
    let is_about_it = |event: &&Object| {
        let (about, uid) = (event.at("involvedObject"), workload.at("metadata.uid").text());
        event.is_named(EVENT, workload.namespace(), event.name())
            && event.at("type").str() == Some("Warning")
            && (about.get("kind").str(), about.get("name").str())
                == (Some(workload.kind().name), Some(workload.name()))
            && about.get("uid").text().zip(uid).is_none_or(|(about, uid)| about == uid)
    };
    let dated = related.iter().filter(is_about_it).enumerate().filter_map(|(number, event)| {
        let at =
            ["lastTimestamp", "eventTime", "metadata.creationTimestamp"].map(|path| time(event.at(path)));
        let at = at.into_iter().flatten().next();
        let is_earlier = at.zip(release.created_at()).is_some_and(|(at, began)| at < began);
        (!is_earlier).then_some(((at, number), *event))
    });
    let dated = dated.into_map();
    let described = dated.iter().skip(dated.len().saturating_sub(MOST_EVENTS)).map(|((at, _), event)| {
        let times =
            Some(count(event.at("count"))).filter(|times| *times > 1).map(|times| format!("{times} times"));
        let notes: Vec<_> = times.into_iter().chain(at.map(|at| age(at, now))).collect();
        let message = event.at("message").str().unwrap_or_default();
        format!("{message}{}", in_brackets(Some(&notes.join(", last "))))
    });
    described.collect()
}

fn with_age(time: Timestamp, now: Timestamp) -> String {
    format!("{} ({})", to_the_second(time), age(time, now))
}

fn age(time: Timestamp, now: Timestamp) -> String {
    let seconds = now.duration_since(time).as_secs().max(0).unsigned_abs();
    format!("{} ago", in_words(if seconds < 600 { seconds } else { seconds / 60 * 60 }))
}
