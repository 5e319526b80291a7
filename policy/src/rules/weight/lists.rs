//! The weighted lists of a subject: those of a routing object, or a Rollout's record of them.

use crate::model::{Kind, Object};
use crate::routers::{self, AllZero, Weight, WeightList};

pub(super) fn of(object: Object<'_>) -> Vec<WeightList<'_>> {
    if object.is(Kind::ROLLOUT) {
        return recorded(object).into_iter().collect();
    }
    routers::kind(object.kind()).and_then(|kind| kind.weights).map_or_else(Vec::new, |find| find(object))
}

/// A Rollout's `status.canary.weights`.
pub(super) fn recorded(rollout: Object<'_>) -> Option<WeightList<'_>> {
    let at = rollout.at("status.canary.weights").present()?;
    let sides = [at.get("canary"), at.get("stable")].into_iter().chain(at.get("additional").items());
    Some(WeightList {
        at,
        weights: sides.map(|side| Weight::of(side.get("weight"), 0)).collect(),
        max: rollout.at("spec.strategy.canary.trafficRouting.maxTrafficWeight").int().unwrap_or(100),
        if_out_of_range: "no router can apply it",
        if_all_zero: AllZero::Works,
    })
}

/// Whether a Rollout's recorded weights may date from another `maxTrafficWeight`. Holding them to
/// the new one would deny the very edit that changes it.
pub(super) fn predates_spec(rollout: Object, previous: Option<Object>) -> bool {
    let weights = |rollout: Object| rollout.at("status.canary.weights").to_value();
    let observed = rollout.at("status.observedGeneration").text().and_then(|text| text.parse::<i64>().ok());
    let is_behind =
        observed.zip(rollout.at("metadata.generation").int()).is_some_and(|(seen, now)| seen < now);
    is_behind || previous.is_some_and(|previous| weights(previous) == weights(rollout))
}
