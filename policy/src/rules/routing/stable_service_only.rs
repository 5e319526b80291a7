use crate::model::selector::unmatched_labels;
use crate::routers::Entrance;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "routing/stable-service-only",
    severity: Severity::Warning,
    summary: "Traffic enters through `stableService`, and no router sends any of it to the canary",
    why: "Argo Rollouts pins `stableService` to the old pods. Without `trafficRouting`, each step replaces \
          old pods with new ones. All requests then land on fewer and fewer old pods, and the new version \
          is never tested.",
    bad: "
# The Ingress sends everything to checkout-stable.
stableService: checkout-stable
canaryService: checkout-canary
",
    good: "
stableService: checkout-stable
canaryService: checkout-canary
trafficRouting:
  nginx: {stableIngress: checkout}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|canary| canary.traffic_routing().is_none()) else {
        return;
    };
    let field = canary.0.get("stableService");
    let Some(stable) = field.text() else { return };
    let Some(weight) = canary.steps_of("setWeight").find(|weight| weight.int() > Some(0)) else { return };
    let routes = Entrance::kinds().flat_map(|kind| cx.related(kind));
    let mut backends = Vec::from_iter(routes.flat_map(Entrance::all));
    backends.retain(|way| way.namespace.may_be(subject.namespace()));
    let routed = backends.iter().find(|way| way.service == stable).map(|way| way.field);
    let service_type = cx.named_by(Kind::SERVICE, field).map(|service| service.at("spec.type"));
    let Some(entry) = routed.or(service_type.filter(|kind| kind.str() == Some("LoadBalancer"))) else {
        return;
    };
    let source = routed.map_or("a load balancer".to_owned(), |entry| entry.object().to_string());

    // Beside a way in to all the pods, the stable Service is only there for testing.
    let labels = cx.pod_template(canary.rollout()).map(|template| template.at("metadata.labels"));
    let may_reach_all_pods = |name: &str| match (cx.find(Kind::SERVICE, subject.namespace(), name), labels) {
        (Some(service), Some(labels)) => {
            unmatched_labels(service.at("spec.selector"), labels).next().is_none()
        }
        _ => true,
    };
    let canary_service = canary.0.get("canaryService").text();
    if backends
        .iter()
        .map(|way| way.service)
        .any(|name| name != stable && Some(name) != canary_service && may_reach_all_pods(name))
    {
        return;
    }
    cx.report(
        field,
        format!(
            "{source} reaches only the old pods, through `{stable}`; with no `trafficRouting`, each \
             step removes more of them"
        ),
        "add `trafficRouting`; or send the requests to a Service that the Rollout does not name",
    )
    .related(entry, "reaches only stable pods")
    .related(weight, "replaces stable pods with canary pods");
}
