//! What a controller should do with a Rollout now.

use super::number::{self, count};
use super::reason::Reason;
use super::split::{Split, Total};
use super::state::{Revision, State};
use super::strategy::Strategy;
use super::{replicas, weight};
use crate::api::traffic::Decision;
use crate::api::{InvalidInput, Setting};
use crate::model::rollout::{Canary, Rollout};
use crate::model::{Node, Object};

const GIVEN_WEIGHT: &str = "canary-weight";

pub(super) fn decide(
    rollout: Rollout,
    related: &[Object],
    settings: &[Setting],
) -> Result<Decision, InvalidInput> {
    let replicas = count(rollout.0.at("spec.replicas"))?.unwrap_or(1);
    let routed = rollout.canary().is_some_and(|canary| canary.traffic_routing().is_some());
    if !routed && crate::settings::value_of(settings, GIVEN_WEIGHT).is_some() {
        let message = "a weight cannot be set: this Rollout has no `trafficRouting`";
        return Err(InvalidInput::at(rollout.0.at("spec.strategy"), message));
    }
    match (rollout.canary(), rollout.blue_green()) {
        (Some(canary), _) => {
            let strategy = Strategy::read(canary, replicas, super::argo_for(rollout.0, settings)?)?;
            for_canary(canary, &strategy, related, settings)
        }
        (None, Some(blue_green)) => for_blue_green(rollout, blue_green, replicas),
        (None, None) => Err(super::no_strategy(rollout)),
    }
}

fn for_canary(
    canary: Canary,
    strategy: &Strategy,
    related: &[Object],
    settings: &[Setting],
) -> Result<Decision, InvalidInput> {
    let state = State::read(canary.rollout(), strategy, related)?;
    let (split, reason) = match number::setting(settings, GIVEN_WEIGHT, strategy.total.get())? {
        Some(given) => (Split::new(strategy.total, given).with_additional(&state.experiment), Reason::Given),
        None => weight::choose(strategy, &state),
    };
    let counts = replicas::next(strategy, &state, &split);
    let shrinks_on_abort =
        state.aborted && state.revision == Revision::Updating && counts.canary < state.canary_pods().wanted;
    let (stable_service, canary_service) = canary.stable_and_canary_services();
    Ok(Decision {
        object: canary.0.object().id(),
        split: split.into(),
        canary_replicas: counts.canary,
        stable_replicas: counts.stable,
        scale_down_delay_seconds: if shrinks_on_abort { replicas::abort_delay_seconds(strategy) } else { 0 },
        canary_service: canary_service.text().map(str::to_owned),
        stable_service: stable_service.text().map(str::to_owned),
        state: reason.state(&state).to_owned(),
        reason: reason.in_words(strategy, &state),
    })
}

/// The active Service points at one version, so the split is all or nothing.
fn for_blue_green(rollout: Rollout, blue_green: Node, replicas: u32) -> Result<Decision, InvalidInput> {
    let status = rollout.0.status();
    let current = status.get("currentPodHash").text();
    let scaling_up =
        status.get("promoteFull").is_true() || status.at("blueGreen.scaleUpPreviewCheckPoint").is_true();
    let preview = count(blue_green.get("previewReplicaCount"))?.filter(|_| !scaling_up).unwrap_or(replicas);
    let abort_delay = count(blue_green.get("abortScaleDownDelaySeconds"))?.unwrap_or(30);
    let (weight, canary_replicas, state, reason) = match () {
        _ if status.get("stableRS").text().or(current) == current => {
            (0, 0, "stable", "no release is under way")
        }
        _ if status.get("abort").is_true() => {
            let kept = if abort_delay == 0 { preview } else { 0 };
            (0, kept, "aborting", "the release is aborted, so the active Service belongs to stable")
        }
        _ if status.at("blueGreen.activeSelector").text() == current => {
            (100, replicas, "promoting", "the active Service has switched to the new version")
        }
        _ => (0, preview, "waiting", "the active Service has not yet switched to the new version"),
    };
    Ok(Decision {
        object: rollout.0.id(),
        split: Split::new(Total::PERCENT, weight).into(),
        canary_replicas,
        stable_replicas: replicas,
        scale_down_delay_seconds: if state == "aborting" { abort_delay } else { 0 },
        canary_service: None,
        stable_service: None,
        state: state.to_owned(),
        reason: reason.to_owned(),
    })
}
