use crate::routers::apisix::APISIX;
use crate::rules::prelude::*;
use crate::rules::routing::shared::{require_name, require_setting};

pub(super) const RULE: Rule = Rule {
    id: "apisix/invalid-settings",
    severity: Severity::Error,
    summary: "`trafficRouting.apisix` names no ApisixRoute",
    why: "The CRD does not require `route`, but Argo Rollouts panics without it. The Rollout never \
          advances.",
    bad: "
apisix: {}
",
    good: "
apisix:
  route: {name: checkout, rules: [primary]}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(settings) = Canary::of(subject).and_then(|canary| APISIX.settings(canary)) else {
        return;
    };
    require_setting(settings.get("route"), "the ApisixRoute", cx);
    require_name(settings.at("route.name"), "the ApisixRoute", cx);
}
