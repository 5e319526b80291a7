use crate::rules::prelude::*;
use crate::rules::rollout::shared::longest_probe_delay;

pub(super) const RULE: Rule = Rule {
    id: "progress/deadline-too-short",
    severity: Severity::Error,
    summary: "No pod can become ready within the progress deadline",
    why: "A pod makes no progress during its probe's `initialDelaySeconds`. If that reaches \
          `progressDeadlineSeconds`, every release is marked Degraded. With `progressDeadlineAbort`, every \
          release is rolled back.",
    bad: "
progressDeadlineSeconds: 60
# In the container:
readinessProbe: {initialDelaySeconds: 90}
",
    good: "
progressDeadlineSeconds: 300
# In the container:
readinessProbe: {initialDelaySeconds: 90}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let rollout = Rollout(subject);
    let Some(template) = cx.pod_template(rollout) else { return };
    let longest = longest_probe_delay(template);
    let deadline = rollout.progress_deadline_seconds();
    let Some(delay) = longest.filter(|delay| deadline > 0 && delay.int() >= Some(deadline)) else { return };
    let (outcome, severity) = match subject.at("spec.progressDeadlineAbort").is_true() {
        true => ("aborted", Severity::Error),
        false => ("marked Degraded", Severity::Warning),
    };
    cx.report(
        subject.at("spec.progressDeadlineSeconds"),
        format!(
            "pods need {delay}s to become ready but the deadline is {deadline}s, so every release is \
             {outcome}"
        ),
        format!("set `progressDeadlineSeconds` well above {delay}"),
    )
    .related(delay, "no probe runs before this")
    .severity(severity);
}
