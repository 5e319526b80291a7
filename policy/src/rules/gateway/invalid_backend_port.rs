use crate::routers::gateway::{Backend, ROUTE_KINDS, Route};
use crate::rules::prelude::*;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "gateway/invalid-backend-port",
    severity: Severity::Error,
    summary: "A route's backend has no port, or one that its Service does not have",
    why: "The API server rejects a Service backend with no port. With a wrong port, that backend's share \
          of the traffic fails. The usual mistake is the container's port instead of the Service's. A \
          canary weight of 0 hides the fault until the first step of a release.",
    bad: "
# The Service has `port: 80` and `targetPort: 8080`.
backendRefs:
  - {name: checkout-canary, port: 8080}
",
    good: "
backendRefs:
  - {name: checkout-canary, port: 80}
",
    subjects: ROUTE_KINDS,
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let backends = Route(subject).rules().flat_map(|rule| rule.backends().chain(rule.mirrors()));
    for backend in backends.filter(|backend| backend.kind() == Kind::SERVICE) {
        check_backend(backend, cx);
    }
}

fn check_backend<'a>(backend: Backend<'a>, cx: &mut Context<'a>) {
    let Some(name) = backend.name() else { return };
    let field = backend.0.get("port");
    let service = cx.find(Kind::SERVICE, backend.namespace(), name);
    let Some(port) = field.int() else {
        if Route(field.object()).may_be_a_fragment() {
            return;
        }
        let report = cx.report(
            field,
            format!("backend `{name}` has no port number, so the API server will reject the route"),
            "set `port` to the number of one of the Service's ports",
        );
        if let Some(only) = service.and_then(|service| only_port(service.at("spec.ports").items())) {
            report.fix_by_setting(field, only);
        }
        return;
    };
    let Some(service) = service else { return };
    let ports = service.at("spec.ports").items();
    let is_external = service.at("spec.type").str() == Some("ExternalName");
    if is_external
        || ports.clone().next().is_none()
        || ports.clone().any(|entry| entry.get("port").int() == Some(port))
    {
        return;
    }
    let report = cx
        .report(
            field,
            format!("{service} has no port {port}, so traffic for this backend will fail"),
            format!(
                "use a `port` of the Service, not of its pods: {}",
                quoted_list(ports.clone().map(|entry| entry.get("port")))
            ),
        )
        .related(service.at("spec.ports"), "the Service's ports");
    if let Some(meant) = only_port(ports.filter(|entry| entry.get("targetPort").int() == Some(port))) {
        report.fix_by_setting(field, meant);
    }
}

fn only_port<'a>(mut entries: impl Iterator<Item = Node<'a>>) -> Option<i64> {
    entries.next().filter(|_| entries.next().is_none())?.get("port").int()
}
