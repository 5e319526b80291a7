use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/several-autoscalers",
    severity: Severity::Warning,
    summary: "Two autoscalers scale one Rollout",
    why: "When two HorizontalPodAutoscalers select the same pods, Kubernetes stops both. KEDA creates its \
          own, and refuses a workload that already has one. Either way, the Rollout does not scale.",
    bad: "
kind: HorizontalPodAutoscaler
spec:
  scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: checkout}
---
kind: ScaledObject
spec:
  scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: checkout}
  triggers: [{type: prometheus}]
",
    good: "
kind: ScaledObject
spec:
  scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: checkout}
  triggers: [{type: cpu}, {type: prometheus}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let scalers = cx.autoscalers_of(subject);
    let Some((first, others)) = scalers.split_first() else { return };
    // Overlays for several environments repeat a name.
    let is_rival = |other: Object| !other.is_named(first.0.kind(), Namespace::ANY, first.0.name());
    for other in
        others.iter().filter(|other| other.0.namespace().0 == first.0.namespace().0 && is_rival(other.0))
    {
        cx.report(
            subject.at("metadata.name"),
            format!("both {} and {} target this Rollout, so it will not scale", first.0, other.0),
            "keep one autoscaler, and give it all the metrics",
        )
        .related(first.target(), "one")
        .related(other.target(), "the other");
    }
}
