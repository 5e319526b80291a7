use crate::model::autoscaler::Autoscaler;
use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/primary-scaler-paused",
    severity: Severity::Error,
    summary: "The ScaledObject of a Canary's primary is paused, or will be created paused",
    why: "Between releases Flagger pauses the target's ScaledObject at zero pods. That is normal. But it \
          creates the primary's ScaledObject as a copy, with the same annotations, and never resumes the \
          copy. KEDA then holds the primary at zero pods while the Canary says `Succeeded`.\n\n\
          It is a warning if the pause leaves some pods, or if the copy is older than the pause.",
    bad: "
kind: ScaledObject
metadata:
  name: checkout-primary
  annotations: {autoscaling.keda.sh/paused-replicas: '0'}
",
    good: "
kind: ScaledObject
metadata:
  name: checkout-primary
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    let Some((Kind::SCALED_OBJECT, field)) = canary.autoscaler() else { return };
    let copy = cx.find(Kind::SCALED_OBJECT, subject.namespace(), &format!("{field}-primary"));
    if let Some(pause) = copy.and_then(pause_of) {
        let scaler = Autoscaler(pause.object());
        let (outcome, severity) = match pause.str() {
            Some("0") => ("at zero pods", Severity::Error),
            _ => ("at one size under any load", Severity::Warning),
        };
        cx.report(
            field,
            format!("{} is paused, so KEDA holds `{}` {outcome}", scaler.0, scaler.target().get("name")),
            format!("remove the annotation `{}` from {}", pause.key().unwrap_or_default(), scaler.0),
        )
        .severity(severity)
        .related(pause, "Flagger never removes this");
    } else if let Some(original) = cx.named_by(Kind::SCALED_OBJECT, field).filter(|scaler| !scaler.is_live())
        && let Some(pause) = pause_of(original)
    {
        cx.report(
            field,
            format!(
                "{original} is paused in its manifest, so Flagger's copy for the primary will be paused too"
            ),
            "remove the annotation from the manifest; Flagger pauses and resumes the target by itself",
        )
        .severity(if copy.is_none() && pause.str() == Some("0") {
            Severity::Error
        } else {
            Severity::Warning
        })
        .related(pause, "copied to the primary's ScaledObject");
    }
}

/// The annotation by which KEDA stops scaling.
fn pause_of(scaler: Object<'_>) -> Option<Node<'_>> {
    let switch = scaler.annotation("autoscaling.keda.sh/paused");
    let is_on = switch.str().is_some_and(|value| value.eq_ignore_ascii_case("true"));
    scaler.annotation("autoscaling.keda.sh/paused-replicas").present().or(is_on.then_some(switch))
}
