//! The one line that sums a change up.

use super::cause::Effect;
use crate::api::change::{Cause, Safeguard};
use crate::model::{Kind, Object};

/// `causes` are in order, so the first has `effect`.
pub(super) fn of(release: Object, effect: Effect, causes: &[Cause], lost: &[Safeguard]) -> String {
    let with = |effect: Effect| causes.iter().filter(move |cause| cause.effect == effect.name());
    let first = first_of(with(effect).map(|cause| cause.description.as_str()));
    let is_flagger = release.is(Kind::FLAGGER_CANARY);
    let losses = first_of(lost.iter().map(|safeguard| safeguard.description.as_str()));
    let mut reason = match effect {
        Effect::Refused => return first,
        Effect::Created if is_flagger => {
            "it is new, so Flagger copies the target to the primary with no analysis".to_owned()
        }
        Effect::Created => "it is new, so all of its pods start at once and no steps run".to_owned(),
        Effect::Removed if !is_flagger => "it is deleted, and its pods with it".to_owned(),
        Effect::Removed if release.at("spec.revertOnDeletion").is_true() => {
            "it is deleted, and Flagger hands the traffic back to the target".to_owned()
        }
        Effect::Removed => {
            "it is deleted with the primary and its Services, and the target stays at zero pods".to_owned()
        }
        Effect::Direct if with(Effect::Starts).next().is_some() => {
            format!(
                "a release starts, but part of the change reaches the running pods with no canary: {first}"
            )
        }
        Effect::Direct => format!("it reaches the running pods or their traffic with no canary: {first}"),
        Effect::Starts if release.at("spec.paused").is_true() => {
            format!("a {} release starts, and waits until `paused` is unset: {first}", strategy(release))
        }
        Effect::Starts => format!("a {} release starts: {first}", strategy(release)),
        Effect::Settings if lost.is_empty() => format!("only later releases change: {first}"),
        Effect::Settings => return format!("later releases lose a safeguard: {losses}"),
    };
    if !lost.is_empty() {
        reason += &format!("; safeguard lost: {losses}");
    }
    reason
}

fn first_of<'a>(mut descriptions: impl Iterator<Item = &'a str>) -> String {
    let first = descriptions.next().unwrap_or_default();
    match descriptions.count() {
        0 => first.to_owned(),
        more => format!("{first} (and {more} more)"),
    }
}

fn strategy(release: Object) -> &'static str {
    let has_iterations = release.at("spec.analysis.iterations").int() > Some(0);
    let switches = has_iterations && release.at("spec.analysis.match").is_empty()
        || release.at("spec.provider").str() == Some("kubernetes");
    if switches || release.at("spec.strategy.blueGreen").exists() { "blue-green" } else { "canary" }
}
