use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;
use crate::schema::argo::STEP_KINDS;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "rollout/invalid-step",
    severity: Severity::Error,
    summary: "A canary step has no action, or several",
    why: "Each step must have exactly one action. Otherwise Argo Rollouts marks the Rollout \
          `InvalidSpec`.\n\n\
          A forgotten `-` joins two steps. `pause:` with no value is null, which the API server drops, so \
          the step is empty.",
    bad: "
- setWeight: 20
  pause: {}
",
    good: "
- setWeight: 20
- pause: {}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

/// The controller lets the other kinds share a step.
const EXCLUSIVE: [&str; 4] = ["setWeight", "pause", "analysis", "experiment"];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    for step in canary.steps().filter(|step| step.is_map()) {
        let exclusive = step.fields().filter(|(key, field)| field.exists() && EXCLUSIVE.contains(key));
        if let Some((_, second)) = exclusive.clone().nth(1) {
            let kinds = quoted_list(exclusive.map(|(key, _)| key));
            cx.report(second, format!("one step has {kinds}, {REJECTED}"), "start each with its own `- `");
        } else if !STEP_KINDS.iter().any(|kind| step.get(kind.name).exists()) {
            report_empty(step, cx);
        }
    }
}

fn report_empty(step: Node, cx: &mut Context) {
    if let Some(pause) = step.find("pause") {
        let message = format!("`pause` has no value, which leaves the step empty, {REJECTED}");
        if step.fields().count() == 1 {
            cx.report(pause, message, "write `pause: {}` to wait for a manual promotion")
                .fix_by_setting(pause, serde_json::Map::new());
        } else {
            cx.report(pause, message, "indent its fields further");
        }
        return;
    }
    let is_misspelt = STEP_KINDS.iter().any(|kind| has_slip(step, kind.name));
    let may_be_newer = !cx.knows_every_field() && step.fields().any(|(_, field)| field.exists());
    if !is_misspelt && !may_be_newer {
        let help = format!("the kinds of step are {}", quoted_list(STEP_KINDS.iter().map(|kind| kind.name)));
        cx.report(step, format!("the step has no action, {REJECTED}"), help);
    }
}
