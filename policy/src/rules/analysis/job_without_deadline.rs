use super::runs;
use crate::model::analysis::Role;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "analysis/job-without-deadline",
    severity: Severity::Warning,
    summary: "A background analysis Job can hang, and then counts as a success",
    why: "A Job that hangs, or cannot pull its image, never fails by itself. The steps do not wait for a \
          background analysis. At promotion, Argo Rollouts deletes the Job and records a success. The \
          release goes out untested.",
    bad: "
job:
  spec:
    backoffLimit: 0
",
    good: "
job:
  spec:
    backoffLimit: 0
    activeDeadlineSeconds: 90
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for run in runs::all(subject, cx).iter().filter(|run| run.call.role == Role::Background) {
        for (via, metric) in run.merged("metrics") {
            let job = metric.at("provider.job.spec");
            let deadlines = [job.get("activeDeadlineSeconds"), job.at("template.spec.activeDeadlineSeconds")];
            if job.is_map() && !deadlines.into_iter().any(Node::exists) {
                cx.report(
                    via,
                    format!(
                        "the Job of metric `{}` has no deadline, so if it hangs the release is \
                         promoted untested",
                        metric.get("name")
                    ),
                    "set the Job's `activeDeadlineSeconds` to less than the steps take",
                )
                .related(job, "has no deadline");
            }
        }
    }
}
