use super::shared::report_duration;
use crate::model::duration;
use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "rollout/invalid-pause-duration",
    severity: Severity::Error,
    summary: "A pause has an invalid duration",
    why: "A duration is a number of seconds, or numbers with the units `s`, `m` and `h`. There is no unit \
          for days. The CRD accepts any string, so the apply succeeds. Argo Rollouts then marks the \
          Rollout `InvalidSpec`.",
    bad: "
- pause: {duration: 1d}
",
    good: "
- pause: {duration: 24h}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    for field in canary.steps_of("pause").map(|pause| pause.get("duration")) {
        match (duration::pause_seconds(field), field.rendered()) {
            (Some(..0), _) => {
                let help = "use 0 or more, or `pause: {}` to wait for a manual promotion";
                cx.report(field, format!("the pause of `{field}` is negative, {REJECTED}"), help);
            }
            (Some(seconds), _) if seconds > i32::MAX.into() => {
                let help = "use `pause: {}` to wait for a manual promotion";
                cx.report(
                    field,
                    format!("the pause of `{field}` overflows the controller's 32-bit count of seconds"),
                    help,
                );
            }
            (None, Some(text)) => report_duration(cx, field, text, REJECTED),
            _ => {}
        }
    }
}
