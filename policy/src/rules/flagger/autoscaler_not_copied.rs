use crate::model::autoscaler::Autoscaler;
use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/autoscaler-not-copied",
    severity: Severity::Warning,
    summary: "A Canary's `autoscalerRef` does not name the autoscaler of its target",
    why: "Between releases the target has no pods, and its `-primary` copy serves all traffic. Flagger \
          gives the primary an autoscaler by copying the one in `autoscalerRef`, which must scale the \
          target. Without that, the primary stays the same size under any load.",
    bad: "
# A HorizontalPodAutoscaler scales checkout.
targetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
",
    good: "
targetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
autoscalerRef: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: checkout}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    let Some((Kind::DEPLOYMENT, target)) = canary.workload() else { return };
    let Some(name) = target.text() else { return };
    let scales_target = |scaler: &Autoscaler| scaler.scales(Kind::DEPLOYMENT, subject.namespace(), name);
    let named = canary.autoscaler().and_then(|(kind, field)| Some((cx.named_by(kind, field)?, field)));
    if let Some((scaler, field)) = named {
        if !scales_target(&Autoscaler(scaler)) {
            cx.report(
                field,
                format!("{scaler} does not scale Deployment `{name}`, so the canary will not grow with its traffic"),
                format!("point the autoscaler at `{name}`; Flagger copies it for `{name}-primary`"),
            )
            .related(Autoscaler(scaler).target(), "it scales this");
        }
        return;
    }
    let Some(scaler) = cx.autoscalers().into_iter().find(scales_target) else { return };
    // The reference may name an autoscaler that was not given, but then it is not this one.
    let reference = subject.at("spec.autoscalerRef");
    cx.report(
        reference,
        format!("`autoscalerRef` does not name {}, so `{name}-primary` will not be autoscaled", scaler.0),
        format!(
            "set `autoscalerRef: {{apiVersion: {}, kind: {}, name: {}}}`",
            scaler.0.api_version(),
            scaler.0.kind().name,
            scaler.0.name()
        ),
    )
    .related(scaler.target(), "it scales only the target, which has no pods between releases");
}
