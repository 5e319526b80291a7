use crate::routers::adds_route;
use crate::routers::alb::Alb;
use crate::rules::prelude::*;
use crate::rules::routing::shared::require_one_form;

pub(super) const RULE: Rule = Rule {
    id: "alb/invalid-settings",
    severity: Severity::Error,
    summary: "`trafficRouting.alb` is incomplete or out of range",
    why: "The ALB settings need:\n\n\
          - exactly one of `ingress` and `ingresses`\n\
          - a `servicePort`\n\
          - a `rootService`, if you use `pingPong`\n\
          - stickiness from one second to seven days, or no weight can be set\n\
          - header route names that are valid Service names, because each becomes a backend of the Ingress",
    bad: "
alb:
  ingress: checkout
  servicePort: 80
  stickinessConfig: {enabled: true, durationSeconds: 0}
",
    good: "
alb:
  ingress: checkout
  servicePort: 80
  stickinessConfig: {enabled: true, durationSeconds: 3600}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const WEEK_SECONDS: i64 = 7 * 24 * 60 * 60;

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(alb) = Alb::of(canary) else { return };
    require_one_form(alb.0, "ingress", "ingresses", cx);
    if alb.service_port().int().is_some_and(|port| !(1..=65535).contains(&port)) {
        cx.report(
            alb.service_port(),
            "`servicePort` is not a port number, so the load balancer will have no targets",
            "set it to the port that the stable and canary Services share",
        );
    }
    let (root, pair) = (alb.0.get("rootService"), canary.0.get("pingPong"));
    if pair.exists() && root.text().is_none() {
        cx.report(
            root,
            "`pingPong` with ALB needs `rootService`, so the Rollout will be rejected",
            "set it to the name of the backend in the Ingress",
        )
        .related(pair, "with this, no fixed stable Service names the action");
    }
    let duration = alb.0.at("stickinessConfig.durationSeconds");
    if alb.0.at("stickinessConfig.enabled").is_true() && !matches!(duration.int(), Some(1..=WEEK_SECONDS)) {
        cx.report(
            duration,
            "stickiness must last from 1 second to 7 days, so no weight can be set",
            format!("set `durationSeconds` between 1 and {WEEK_SECONDS}"),
        );
    }
    for name in
        canary.steps_of("setHeaderRoute").filter(|step| adds_route(*step)).map(|step| step.get("name"))
    {
        if name.text().is_some_and(|name| !could_name_a_service(name)) {
            cx.report(
                name,
                format!(
                    "`{name}` cannot be the name of an Ingress backend, so the release will stop at this step"
                ),
                "use at most 52 lower-case letters, digits and `-`",
            );
        }
    }
}

/// The annotation key `conditions.<name>` may have 63 characters, which leaves 52.
fn could_name_a_service(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    name.len() <= 52 && name.chars().all(is_allowed) && name.trim_matches('-') == name
}
