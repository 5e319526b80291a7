use crate::rules::prelude::*;
use crate::rules::rollout::shared::containers;
use crate::wording::list_clause;

pub(super) const RULE: Rule = Rule {
    id: "service/unknown-target-port",
    severity: Severity::Warning,
    summary: "A managed Service targets a port name that no container has",
    why: "Kubernetes gives such a port no endpoints. The pods still become ready, so the release continues \
          while every request fails.\n\n\
          It is a warning, because an injected sidecar may add the port name.",
    bad: "
# The container's port is called web.
targetPort: http
",
    good: "
targetPort: web
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let rollout = Rollout(subject);
    let Some(template) = cx.pod_template(rollout) else { return };
    let names = containers(template)
        .flat_map(|container| container.get("ports").items())
        .filter_map(|port| port.get("name").text());
    let known = names.clone().into_set();
    for field in rollout.managed_services() {
        let Some(service) = cx.named_by(Kind::SERVICE, field) else { continue };
        for target in service.at("spec.ports").items().map(|port| port.get("targetPort")) {
            if target.rendered().is_some_and(|wanted| !wanted.is_empty() && !known.contains(wanted)) {
                cx.report(
                    field,
                    format!(
                        "{service} targets port `{target}`, which no container has, so that port has no \
                         endpoints"
                    ),
                    format!(
                        "use a port number, or give a container's port this name{}",
                        list_clause("the pod's ports are", names.clone())
                    ),
                )
                .related(target, "no such port");
            }
        }
    }
}
