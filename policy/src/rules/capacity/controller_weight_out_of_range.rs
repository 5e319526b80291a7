use super::{at_any_size, autoscaler};
use crate::routers::istio::PLUGIN;
use crate::rules::prelude::*;
use crate::traffic::number::LARGEST;
use crate::traffic::rehearsal::rehearse;
use crate::wording::counted;

pub(super) const RULE: Rule = Rule {
    id: "capacity/controller-weight-out-of-range",
    severity: Severity::Warning,
    summary: "This version of Argo Rollouts can compute a weight that is out of range",
    why: "With `dynamicStableScale`, an abort or a full promotion takes the weight from the number of \
          available pods. That goes wrong in three ways:\n\n\
          - Before 1.7, an abort with more stable pods than replicas gives the canary a negative weight.\n\
          - Since 1.2, a full promotion with more canary pods than replicas gives it more than all \
          traffic.\n\
          - `maxTrafficWeight` times the number of pods can overflow 32 bits.\n\n\
          `rollguard weights` gives the right split in each case.",
    bad: "
replicas: 100
dynamicStableScale: true
trafficRouting: {maxTrafficWeight: 100000000}
",
    good: "
replicas: 100
dynamicStableScale: true
trafficRouting: {maxTrafficWeight: 10000}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|_| cx.argo_has(Behaviour::DynamicStableScale)) else {
        return;
    };
    let dynamic = canary.0.get("dynamicStableScale");
    // rollguard's router writes no such weight.
    let is_cured = || !cx.routers().is_empty() && cx.routers().iter().all(|router| router.profile == PLUGIN);
    if !dynamic.is_true() || is_cured() {
        return;
    }
    let Some(strategy) = at_any_size(canary, cx).filter(|strategy| strategy.routed) else { return };
    let autoscaled = autoscaler(canary, cx).filter(|range| range.most > range.least);

    if cx.argo_lacks(Behaviour::AbortWeightNotNegative) {
        cx.report(
            dynamic,
            "an abort just after a scale-down will give the canary a negative weight; five stable \
             pods for four replicas give -25",
            format!(
                "upgrade Argo Rollouts to {} or later, or turn off `dynamicStableScale`",
                Behaviour::AbortWeightNotNegative.since()
            ),
        );
    }

    let most = autoscaled.map_or(0, |range| range.most).max(strategy.replicas);
    if cx.argo_has(Behaviour::WeightOverflows)
        && u64::from(strategy.total.get()) * u64::from(most) > LARGEST.into()
    {
        cx.report(
            canary.0.at("trafficRouting.maxTrafficWeight"),
            format!(
                "this weight times {} overflows 32 bits, so an abort or a full promotion will set a \
                 wrong weight",
                counted(most, "pod")
            ),
            format!("keep `maxTrafficWeight` at or below {}", LARGEST / most),
        )
        .related(dynamic, "makes the weight follow the pods");
    }

    let is_sized =
        subject.at("spec.replicas").int().is_some_and(|replicas| replicas > 0) || autoscaled.is_some();
    let surplus = rehearse(&strategy).into_iter().find(|moment| moment.pods.canary > strategy.replicas);
    if let Some(moment) = surplus.filter(|_| is_sized && cx.argo_has(Behaviour::PromotionWeightFromPods)) {
        let weight =
            u64::from(strategy.total.get()) * u64::from(moment.pods.canary) / u64::from(strategy.replicas);
        let by_floor = canary.0.get("minPodsPerReplicaSet");
        let cause = moment
            .step
            .pin
            .filter(|_| moment.pods.canary > strategy.min_pods)
            .map_or(by_floor, |pin| pin.node);
        cx.report(
            cause,
            format!(
                "the canary has {} for {}, so a full promotion will give it a weight of {weight} out \
                 of {}",
                counted(moment.pods.canary, "pod"),
                counted(strategy.replicas, "replica"),
                strategy.total.get()
            ),
            "keep the canary within `replicas`, or turn off `dynamicStableScale`",
        )
        .related(dynamic, "makes the weight follow the pods");
    } else if let Some(range) = autoscaled.filter(|_| cx.argo_has(Behaviour::PromotionWeightFromPods)) {
        cx.report(
            dynamic,
            format!(
                "{} can scale down during a full promotion, so the canary's weight can exceed {}",
                range.by,
                strategy.total.get()
            ),
            "avoid `promote --full` while the Rollout is scaling down",
        )
        .severity(Severity::Note);
    }
}
