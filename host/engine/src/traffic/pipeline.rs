//! One phase of a canary that a pipeline runs.

use std::collections::HashSet;

use anyhow::Result;
use rollguard_manifests::Manifests;
use rollguard_runtime::traffic::Procedure;
use rollguard_runtime::{Error, Policy, Setting};

use super::{Topic, json_of, references, targets};
use crate::Live;
use crate::blame::{blame, may_mean};
use crate::check::run::identity;

/// One phase of a canary of `manifests`.
pub fn canary(
    policy: &Policy,
    phase: &str,
    manifests: &Manifests,
    live: &mut Live,
    settings: &[Setting],
) -> Result<Procedure> {
    let served = live.served_versions("split.smi-spec.io", "TrafficSplit")?;
    let served =
        served.map(|versions| if versions.is_empty() { "none".to_owned() } else { versions.join(",") });
    let served = Vec::from_iter(served.map(|versions| Setting::new("served-splits", versions)));
    let settings = &[settings, &served].concat();
    // An object that may not be read must not look absent. But a role for another router lacks Istio's kinds.
    let uses_istio = settings.iter().any(|setting| setting.name == "router" && setting.value == "istio");
    let targets = targets(&references(policy, Topic::Now, manifests, settings)?).into_iter();
    let (needed, optional): (Vec<_>, Vec<_>) =
        targets.partition(|target| uses_istio || target.kind != "VirtualService" || target.name.is_some());
    let mut held = [live.fetch_if_served(&needed)?, live.fetch_if_possible(&optional)?].concat();
    let mut seen = HashSet::new();
    held.retain(|object| seen.insert(identity(&object.id)));
    let ask = |manifests: &Manifests| policy.canary(phase, &json_of(manifests), &json_of(&held), settings);
    ask(manifests).map_err(|error| blame_either(error, manifests, &held, ask))
}

/// An error names an object but not which version. It is the live one if the error stays when that
/// takes the manifest's place.
fn blame_either(
    error: Error,
    manifests: &Manifests,
    live: &Manifests,
    ask: impl Fn(&Manifests) -> Result<Procedure, Error>,
) -> anyhow::Error {
    let Error::InvalidInput(input) = &error else { return error.into() };
    let Some(id) = &input.object else { return error.into() };
    let position = |objects: &Manifests| objects.iter().position(|object| may_mean(id, object));
    let culprit = match (position(manifests), position(live)) {
        (Some(desired), Some(held)) => {
            let mut swapped = manifests.clone();
            swapped[desired] = live[held].clone();
            let stays = ask(&swapped).is_err_and(|again| again.to_string() == error.to_string());
            if stays { &live[held] } else { &manifests[desired] }
        }
        (Some(desired), None) => &manifests[desired],
        (None, Some(held)) => &live[held],
        (None, None) => return error.into(),
    };
    blame(error, culprit, &[])
}
