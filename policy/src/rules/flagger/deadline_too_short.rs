use super::target_of;
use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;
use crate::rules::rollout::shared::longest_probe_delay;

pub(super) const RULE: Rule = Rule {
    id: "flagger/deadline-too-short",
    severity: Severity::Warning,
    summary: "No pod can become ready within a Canary's progress deadline",
    why: "Flagger scales the target up from zero. It rolls back if the pods are still unavailable after \
          `progressDeadlineSeconds`. It checks once per `interval`, so a release survives only if no check \
          falls between the deadline and the first ready pod.",
    bad: "
progressDeadlineSeconds: 60
# In the target's container:
readinessProbe: {initialDelaySeconds: 120}
",
    good: "
progressDeadlineSeconds: 300
# In the target's container:
readinessProbe: {initialDelaySeconds: 120}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

const DEFAULT_DEADLINE_SECONDS: i64 = 600;

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(target) = target_of(FlaggerCanary(subject), cx).filter(|target| target.is(Kind::DEPLOYMENT))
    else {
        return;
    };
    let field = subject.at("spec.progressDeadlineSeconds");
    let deadline = if field.exists() { field.int() } else { Some(DEFAULT_DEADLINE_SECONDS) };
    let Some((deadline, delay)) = deadline.zip(longest_probe_delay(target.at("spec.template"))) else {
        return;
    };
    if delay.int() >= Some(deadline) {
        cx.report(
            field,
            format!(
                "pods need {delay}s to become ready but the deadline is {deadline}s, so a good release \
                 can be rolled back"
            ),
            format!("set `progressDeadlineSeconds` well above {delay}"),
        )
        .related(delay, "no probe runs before this");
    }
}
