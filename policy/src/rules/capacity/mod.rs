//! Pods that do not match their traffic, found by running the steps through the traffic engine.

mod canary_overloaded;
mod canary_without_pods;
mod controller_weight_out_of_range;
mod experiment_exceeds_total;
mod experiment_overloaded;
mod nginx_stable_without_pods;
mod restart_takes_every_pod;
mod route_before_pods;
mod stable_without_pods;
mod threshold_unreachable;
mod weight_goes_back;

use super::family::{Family, register};
use super::prelude::*;
use crate::traffic::number::bounded;
use crate::traffic::size::Autoscaled;
use crate::traffic::strategy::Strategy;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        canary_overloaded,
        canary_without_pods,
        controller_weight_out_of_range,
        experiment_exceeds_total,
        experiment_overloaded,
        nginx_stable_without_pods,
        restart_takes_every_pod,
        route_before_pods,
        stable_without_pods,
        threshold_unreachable,
        weight_goes_back
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    subject.is(Kind::ROLLOUT)
}

fn autoscaler<'a>(canary: Canary<'a>, cx: &Context<'a>) -> Option<Autoscaled<'a>> {
    let (rollout, autoscalers) =
        (canary.0.object(), [cx.related(Kind::HPA), cx.related(Kind::SCALED_OBJECT)]);
    Autoscaled::find(&autoscalers.concat(), rollout, Kind::ROLLOUT.name, rollout.name())
}

/// The strategy at the size that the manifests give; `None` if they give none. Other families
/// report fields that cannot be read.
fn sized<'a>(canary: Canary<'a>, cx: &Context<'a>) -> Option<Strategy<'a>> {
    let stated = canary.0.object().at("spec.replicas").int().map(bounded).filter(|replicas| *replicas > 0);
    Strategy::read(canary, stated.or_else(|| Some(autoscaler(canary, cx)?.least))?, cx.settings.argo).ok()
}

/// The strategy, for a fault that does not depend on the number of replicas.
fn at_any_size<'a>(canary: Canary<'a>, cx: &Context<'a>) -> Option<Strategy<'a>> {
    sized(canary, cx).or_else(|| Strategy::read(canary, 1, cx.settings.argo).ok())
}

fn has_step(canary: Canary, kind: &str) -> bool {
    canary.steps().any(|step| step.find(kind).is_some())
}

/// The field that says what a step does.
fn action(step: Node<'_>) -> Node<'_> {
    step.fields().next().map_or(step, |(_, body)| body)
}
