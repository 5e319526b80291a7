use super::shared::require_choice;
use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;

pub(super) const RULE: Rule = Rule {
    id: "rollout/invalid-strategy",
    severity: Severity::Error,
    summary: "There is no strategy, or it contradicts itself",
    why: "A Rollout needs exactly one of `canary` and `blueGreen`. `dynamicStableScale` cannot be used \
          with `scaleDownDelaySeconds`. Otherwise Argo Rollouts marks the Rollout `InvalidSpec`.\n\n\
          For a Deployment's `RollingUpdate`, write `canary: {}`.",
    bad: "
strategy:
  type: RollingUpdate
",
    good: "
strategy:
  canary: {}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let (spec, strategy) = (subject.spec(), subject.at("spec.strategy"));
    let (canary, blue_green) = (strategy.get("canary"), strategy.get("blueGreen"));
    if canary.exists() && blue_green.exists() {
        cx.report(
            blue_green,
            format!("there are two strategies, {REJECTED}"),
            "keep one; in a patch, set the other to `null`",
        )
        .related(canary, "the other");
    } else if !canary.exists() && !blue_green.exists() && spec.is_map() {
        let is_misspelt =
            has_slip(spec, "strategy") || has_slip(strategy, "canary") || has_slip(strategy, "blueGreen");
        if !is_misspelt {
            let help =
                "set `strategy.canary` or `strategy.blueGreen`; `canary: {}` is a plain rolling update";
            cx.report(strategy, format!("there is no strategy, {REJECTED}"), help);
        }
    }

    let (delay, dynamic) = (canary.get("scaleDownDelaySeconds"), canary.get("dynamicStableScale"));
    if delay.exists() && dynamic.is_true() && canary.get("trafficRouting").exists() {
        cx.report(
            delay,
            format!("`scaleDownDelaySeconds` cannot be used with `dynamicStableScale`, {REJECTED}"),
            "keep one; `abortScaleDownDelaySeconds` works with either",
        )
        .related(dynamic, "shrinks the stable pods as traffic leaves them");
    }
    let unit = canary.at("replicaProgressThreshold.type");
    require_choice(
        cx,
        unit,
        &["Percent", "Pods"],
        "so the threshold is read as a number of pods",
        Severity::Warning,
    );
}
