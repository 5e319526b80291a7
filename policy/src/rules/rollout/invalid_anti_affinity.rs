use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "rollout/invalid-anti-affinity",
    severity: Severity::Error,
    summary: "`antiAffinity` does not have exactly one valid mode",
    why: "Set either the required mode, or the preferred mode with a weight from 1 to 100. Otherwise Argo \
          Rollouts marks the Rollout `InvalidSpec`, and releases nothing.",
    bad: "
antiAffinity:
  requiredDuringSchedulingIgnoredDuringExecution:
",
    good: "
antiAffinity:
  requiredDuringSchedulingIgnoredDuringExecution: {}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let strategies = subject.at("spec.strategy").fields();
    for modes in strategies.map(|(_, strategy)| strategy.get("antiAffinity")).filter(|modes| modes.is_map()) {
        let (preferred, required) = (modes.get(PREFERRED), modes.get(REQUIRED));
        if preferred.exists() && required.exists() {
            cx.report(modes, format!("`antiAffinity` has both modes, {REJECTED}"), "keep one of them");
        } else if modes.fields().all(|(_, mode)| !mode.exists()) {
            let help = format!("write `{REQUIRED}: {{}}`, or `{PREFERRED}` with a `weight`");
            let report = cx.report(modes, format!("`antiAffinity` has no mode, {REJECTED}"), help);
            if let (Some(blank), None) = (modes.find(REQUIRED), modes.find(PREFERRED)) {
                report.fix_by_setting(blank, serde_json::Map::new());
            }
        }
        let weight = preferred.get("weight");
        if weight.int().is_some_and(|weight| !(1..=100).contains(&weight)) {
            let message = format!("anti-affinity weight {weight} is out of range, {REJECTED}");
            cx.report(weight, message, "use a weight from 1 to 100");
        }
    }
}
