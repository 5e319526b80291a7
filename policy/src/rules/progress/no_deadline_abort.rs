use crate::model::duration;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;

pub(super) const RULE: Rule = Rule {
    id: "progress/no-deadline-abort",
    severity: Severity::Warning,
    summary: "A release whose pods never become ready is not rolled back",
    why: "At `progressDeadlineSeconds`, Argo Rollouts only marks the Rollout Degraded. A version that \
          crashes, or whose image cannot be pulled, stays on its first step until someone acts. An \
          analysis in a later step never runs.",
    bad: "
spec:
  progressDeadlineSeconds: 600
",
    good: "
spec:
  progressDeadlineSeconds: 600
  progressDeadlineAbort: true
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const KEY: &str = "progressDeadlineAbort";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let (spec, abort) = (subject.spec(), subject.spec().get(KEY));
    let is_off = abort.bool() == Some(false) || !abort.exists() && !has_slip(spec, KEY);
    if !is_off || !spec.is_map() || cx.argo_lacks(Behaviour::ProgressDeadlineAbort) {
        return;
    }
    let deadline = duration::in_words(Rollout(subject).progress_deadline_seconds().max(0).unsigned_abs());
    let report = cx.report(
        abort,
        format!(
            "a version whose pods never become ready is not rolled back; it is only marked Degraded, \
             after {deadline}"
        ),
        format!("set `{KEY}: true`"),
    );
    // Someone chose an explicit `false`.
    if !abort.exists() {
        report.fix_by_setting(abort, true);
    }
}
