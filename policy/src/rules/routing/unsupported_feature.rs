use crate::routers::{self, Feature};
use crate::rules::newer;
use crate::rules::prelude::*;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "routing/unsupported-feature",
    severity: Severity::Error,
    summary: "A step or option needs a traffic router that the Rollout does not use",
    why: "Argo Rollouts rejects the Rollout. Each feature needs a plugin or one of these routers. Older \
          versions support fewer.\n\n\
          - `setHeaderRoute`: Istio, ALB or APISIX\n\
          - `setMirrorRoute`: Istio\n\
          - `pingPong`: ALB or Istio\n\
          - an experiment's `weight`: ALB, SMI or Istio\n\
          - `maxTrafficWeight`: NGINX\n\n\
          If you use NGINX together with another built-in router, that one still reads weights as \
          percentages.",
    bad: "
trafficRouting:
  nginx: {stableIngress: checkout}
steps:
  - setHeaderRoute: {name: testers}
",
    good: "
trafficRouting:
  nginx:
    stableIngress: checkout
    additionalIngressAnnotations: {canary-by-header: x-tester}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    for (kind, feature) in
        [("setHeaderRoute", Feature::HeaderRoutes), ("setMirrorRoute", Feature::MirrorRoutes)]
    {
        for step in canary.steps_of(kind) {
            require(step, &format!("`{kind}`"), feature, canary, cx);
        }
    }
    let Some(routing) = canary.traffic_routing() else { return };
    let templates = canary.experiment_templates();
    for weight in templates.filter_map(|template| template.get("weight").present()) {
        require(weight, "an experiment's `weight`", Feature::ExperimentWeights, canary, cx);
    }
    if let Some(pair) = canary.0.get("pingPong").present() {
        require(pair, "`pingPong`", Feature::PingPong, canary, cx);
    }
    let Some(max) = routing.get("maxTrafficWeight").present() else { return };
    if require(max, "`maxTrafficWeight`", Feature::MaxWeight, canary, cx)
        && canary.max_traffic_weight() != 100
    {
        for router in
            cx.routers().iter().filter(|router| router.profile.support(Feature::MaxWeight).is_none())
        {
            if cx.settings.argo.is_some() {
                cx.report(
                    max,
                    format!(
                        "the {router} router ignores `maxTrafficWeight`, so it will read each weight as a \
                         percentage"
                    ),
                    "remove `maxTrafficWeight`, and give the steps' weights out of 100",
                )
                .related(router.settings(), "always splits 100");
            }
        }
    }
}

/// Reports `at` unless one of the Rollout's routers supports it, and says whether one does.
fn require(at: Node, what: &str, feature: Feature, canary: Canary, cx: &mut Context) -> bool {
    let support = support(feature);
    let is_used = |key| canary.router(key).is_some_and(|router| key != "plugins" || !router.is_empty());
    let available = Vec::from_iter(
        support.iter().filter(|(_, behaviour)| !cx.argo_lacks(*behaviour)).map(|(key, _)| *key),
    );
    // Another controller may support more, but none can do without a router.
    let unknown = cx.settings.argo.is_none() && canary.traffic_routing().is_some();
    if unknown || available.iter().any(|key| is_used(key)) {
        return true;
    }
    let by_upgrade = support.iter().find(|(key, _)| is_used(key));
    if let Some((_, behaviour)) = by_upgrade.filter(|(_, behaviour)| cx.may_be_as_new_as(behaviour.since())) {
        let (message, help) = newer::needs(&format!("{what} with this router"), behaviour.since());
        cx.report(at, message, help).severity(Severity::Note);
        return true;
    }
    let problem = match canary.traffic_routing() {
        Some(_) => "does not work with this Rollout's router",
        None => "needs `trafficRouting`",
    };
    let help = match by_upgrade {
        Some((key, behaviour)) => {
            format!("remove it, or upgrade: `{key}` supports it from Argo Rollouts {}", behaviour.since())
        }
        None => format!("remove it, or use a router that supports it: {}", quoted_list(available)),
    };
    cx.report(at, format!("{what} {problem}, so the Rollout will be rejected"), help);
    false
}

/// The keys of `trafficRouting` that support a feature, in the order in which they came to.
fn support(feature: Feature) -> Vec<(&'static str, Behaviour)> {
    let built_in = routers::ALL.iter().filter(|profile| !profile.is_plugin());
    let built_in = built_in.filter_map(|profile| Some((profile.key.name(), profile.support(feature)?)));
    let mut support = Vec::from_iter(built_in.chain([("plugins", feature.for_plugins())]));
    support.sort_unstable_by_key(|(key, behaviour)| (behaviour.since(), *key));
    support
}
