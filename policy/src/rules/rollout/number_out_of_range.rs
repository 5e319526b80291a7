use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "rollout/number-out-of-range",
    severity: Severity::Error,
    summary: "A count or a time is negative, or conflicts with another",
    why: "Argo Rollouts marks the Rollout `InvalidSpec` if:\n\n\
          - a count is negative\n\
          - `progressDeadlineSeconds` (default 600) is not above `minReadySeconds`\n\
          - blue-green keeps more old revisions running than `revisionHistoryLimit` (default 10)",
    bad: "
minReadySeconds: 600
",
    good: "
minReadySeconds: 600
progressDeadlineSeconds: 900
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const DEFAULT_HISTORY: i64 = 10;

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let spec = subject.spec();
    for key in ["replicas", "minReadySeconds", "revisionHistoryLimit", "progressDeadlineSeconds"] {
        if let Some(number @ ..0) = spec.get(key).int() {
            cx.report(spec.get(key), format!("`{key}` is {number}, {REJECTED}"), "use 0 or more");
        }
    }
    let preview = spec.at("strategy.blueGreen.previewReplicaCount");
    if let Some(number @ ..0) = preview.int() {
        let message = format!("`previewReplicaCount` is {number}, so the preview cannot be scaled");
        cx.report(preview, message, "use 0 or more");
    }

    let (deadline, ready) = (Rollout(subject).progress_deadline_seconds(), spec.get("minReadySeconds"));
    let ready_seconds = ready.int().unwrap_or(0);
    if (0..=ready_seconds).contains(&deadline) {
        cx.report(
            spec.get("progressDeadlineSeconds").present().unwrap_or(ready),
            format!("the progress deadline of {deadline}s is not above `minReadySeconds` of {ready_seconds}s, {REJECTED}"),
            format!("set `progressDeadlineSeconds` well above {ready_seconds}"),
        );
    }

    let history = spec.get("revisionHistoryLimit").int().unwrap_or(DEFAULT_HISTORY);
    let running = spec.at("strategy.blueGreen.scaleDownDelayRevisionLimit");
    if history >= 0 && running.int().is_some_and(|running| running > history) {
        cx.report(
            running,
            format!(
                "{running} old revisions should keep running but `revisionHistoryLimit` is {history}, \
                 {REJECTED}"
            ),
            format!("lower this to {history}, or raise `revisionHistoryLimit`"),
        );
    }
}
