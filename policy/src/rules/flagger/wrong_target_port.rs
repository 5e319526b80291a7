use super::target_of;
use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "flagger/wrong-target-port",
    severity: Severity::Error,
    summary: "Flagger's Services will target a port that the pods do not have",
    why: "Flagger takes over the workload's Service, so all traffic fails as soon as the Canary \
          initialises. `targetPort` defaults to `port`.\n\n\
          An unknown port name is an error. An unknown number is a warning, because a pod may listen on a \
          port that it does not declare.",
    bad: "
# The container listens on 8080.
service: {port: 80}
",
    good: "
service: {port: 80, targetPort: 8080}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(target) = target_of(FlaggerCanary(subject), cx) else { return };
    let (service, pod) = (subject.at("spec.service"), target.at("spec.template.spec"));
    let containers = pod.get("containers").items().chain(pod.get("initContainers").items());
    let ports = containers.flat_map(|container| container.get("ports").items());
    let wanted = service.get("targetPort").present().unwrap_or(service.get("port"));
    let is_name =
        wanted.key() == Some("targetPort") && wanted.text().is_some_and(|name| !name.contains("${"));
    let (is_declared, severity) = match wanted.int() {
        _ if is_name => (ports.clone().any(|port| port.get("name").text() == wanted.text()), Severity::Error),
        Some(number) if ports.clone().next().is_some() => {
            (ports.clone().any(|port| port.get("containerPort").int() == Some(number)), Severity::Warning)
        }
        _ => return,
    };
    if is_declared || pod.get("containers").is_empty() {
        return;
    }
    let numbers = quoted_list(ports.clone().map(|port| port.get("containerPort")));
    cx.report(
        wanted,
        format!("{target} declares no port `{wanted}`, so requests to Flagger's Services will fail"),
        format!("set `targetPort` to one of its container ports: {numbers}"),
    )
    .related(ports.map(Node::parent).next().unwrap_or(pod.get("containers")), "its ports")
    .severity(severity);
}
