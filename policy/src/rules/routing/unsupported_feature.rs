use crate::routers::Router;
use crate::rules::prelude::*;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "routing/unsupported-feature",
    severity: Severity::Error,
    summary: "A step or option needs a traffic router that the Rollout does not use",
    why: "Argo Rollouts rejects the Rollout. `setHeaderRoute` needs Istio, ALB, APISIX or a plugin; \
          `setMirrorRoute` needs Istio; `pingPong` needs ALB or Istio; an experiment's `weight` needs \
          ALB, SMI, Istio or a plugin; and `maxTrafficWeight` needs NGINX or a plugin. Older releases \
          support fewer. Beside NGINX, any other built-in router goes on reading weights as percentages, \
          whatever `maxTrafficWeight` says.",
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

/// Keys of `trafficRouting`, each with the behaviour by which it supports a feature.
type Support = &'static [(&'static str, Behaviour)];

const HEADER_ROUTE: Support = &[
    ("istio", Behaviour::IstioHeaderRoutes),
    ("alb", Behaviour::AlbHeaderRoutes),
    ("apisix", Behaviour::ApisixHeaderRoutes),
    ("plugins", Behaviour::PluginHeaderRoutes),
];
const MIRROR_ROUTE: Support =
    &[("istio", Behaviour::IstioMirrorRoutes), ("plugins", Behaviour::PluginMirrorRoutes)];
const PING_PONG: Support = &[
    ("alb", Behaviour::AlbPingPong),
    ("istio", Behaviour::IstioPingPong),
    ("plugins", Behaviour::PluginPingPong),
];
const EXPERIMENT_WEIGHT: Support = &[
    ("alb", Behaviour::AlbExperimentWeights),
    ("smi", Behaviour::SmiExperimentWeights),
    ("istio", Behaviour::IstioExperimentWeights),
    ("plugins", Behaviour::PluginExperimentWeights),
];
const MAX_WEIGHT: Support = &[("nginx", Behaviour::NginxMaxWeight), ("plugins", Behaviour::PluginMaxWeight)];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    for (kind, support) in [("setHeaderRoute", HEADER_ROUTE), ("setMirrorRoute", MIRROR_ROUTE)] {
        for step in canary.steps_of(kind) {
            require(step, &format!("`{kind}`"), support, canary, cx);
        }
    }
    let Some(routing) = canary.traffic_routing() else { return };
    let templates = canary.experiment_templates();
    for weight in templates.filter_map(|template| template.get("weight").present()) {
        require(weight, "an experiment's `weight`", EXPERIMENT_WEIGHT, canary, cx);
    }
    if let Some(pair) = canary.0.get("pingPong").present() {
        require(pair, "`pingPong`", PING_PONG, canary, cx);
    }
    let Some(max) = routing.get("maxTrafficWeight").present() else { return };
    if require(max, "`maxTrafficWeight`", MAX_WEIGHT, canary, cx) && canary.max_traffic_weight() != 100 {
        for router in Router::used_by(canary).filter(|router| *router != Router::Nginx) {
            if cx.settings.argo.is_some() {
                cx.report(
                    max,
                    format!("the {router} router ignores `maxTrafficWeight`, and will read each weight as a percentage"),
                    "remove `maxTrafficWeight`, and give the steps' weights out of 100",
                )
                .related(routing.get(router.key()), "always splits 100");
            }
        }
    }
}

/// Reports `at` unless one of the Rollout's routers supports it, and says whether one does.
fn require(at: Node, feature: &str, support: Support, canary: Canary, cx: &mut Context) -> bool {
    let is_used = |key| canary.router(key).is_some_and(|router| key != "plugins" || !router.is_empty());
    let available = Vec::from_iter(
        support.iter().filter(|(_, behaviour)| !cx.argo_lacks(*behaviour)).map(|(key, _)| *key),
    );
    // Another controller may support more, but none can do without a router.
    let unknown = cx.settings.argo.is_none() && canary.traffic_routing().is_some();
    if unknown || available.iter().any(|key| is_used(key)) {
        return true;
    }
    let problem = match canary.traffic_routing() {
        Some(_) => "does not work with this Rollout's router",
        None => "needs `trafficRouting`",
    };
    let help = match support.iter().find(|(key, _)| is_used(key)) {
        Some((key, behaviour)) => {
            format!("remove it, or upgrade: `{key}` supports it from Argo Rollouts {}", behaviour.since())
        }
        None => format!("remove it, or use a router that supports it: {}", quoted_list(available)),
    };
    cx.report(at, format!("{feature} {problem}, so the Rollout will be rejected"), help);
    false
}
