use crate::routers::gateway::{Backend, GROUP, ROUTE_KINDS, Route};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "gateway/missing-reference-grant",
    severity: Severity::Error,
    summary: "A route's backend is in another namespace, and no ReferenceGrant there allows it",
    why: "The gateway treats the backend as invalid, and its share of the traffic fails. The \
          ReferenceGrant must be in the backend's namespace, and name the route's kind and namespace. A \
          mesh route, whose parents are Services, needs no grant.\n\n\
          It is a note if the input has nothing from the backend's namespace.",
    bad: "
# An HTTPRoute in the namespace edge.
backendRefs:
  - {name: checkout, namespace: shop, port: 80}
",
    good: "
backendRefs:
  - {name: checkout, namespace: shop, port: 80}
---
kind: ReferenceGrant
metadata: {name: routes-from-edge, namespace: shop}
spec:
  from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: edge}]
  to: [{group: '', kind: Service}]
",
    subjects: ROUTE_KINDS,
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let route = Route(subject);
    let (Some(from), kind) = (subject.namespace().0, subject.kind().name) else { return };
    let grants = cx.related(Kind::REFERENCE_GRANT);
    for (backend, to) in route.backends_needing_grants() {
        let Some(name) = backend.name() else { continue };
        let grants_there = grants.iter().filter(|grant| grant.namespace().may_be(backend.namespace()));
        if grants_there.clone().any(|grant| admits(*grant, subject) && exposes(*grant, backend)) {
            continue;
        }
        let target = format!("{} `{name}`", backend.kind().name);
        let help = format!(
            "add a ReferenceGrant to namespace `{to}`, from `{{group: {GROUP}, kind: {kind}, namespace: {from}}}` \
             to `{{group: '{}', kind: {}}}`",
            backend.kind().group,
            backend.kind().name,
        );
        let at = backend.0.get("namespace");
        let mut neighbours =
            cx.find(backend.kind(), backend.namespace(), name).into_iter().chain(grants_there.copied());
        if !neighbours.any(|object| object.namespace().0 == Some(to)) {
            let message = format!(
                "{target} needs a ReferenceGrant in namespace `{to}`; the input has nothing from that \
                     namespace"
            );
            cx.report(at, message, help).severity(Severity::Note);
            continue;
        }
        let message = format!(
            "no ReferenceGrant in `{to}` lets this {kind} in `{from}` use {target}, so its traffic \
             will fail"
        );
        let report = cx.report(at, message, help);
        if let Some((at, label)) = grants.iter().find_map(|grant| near_miss(*grant, subject, backend)) {
            report.related(at, label);
        }
    }
}

fn is_of_kind(entry: Node, kind: Kind) -> bool {
    entry.get("group").str().unwrap_or_default() == kind.group && entry.get("kind").str() == Some(kind.name)
}

fn admits(grant: Object, route: Object) -> bool {
    let mut sources = grant.at("spec.from").items();
    sources.any(|from| is_of_kind(from, route.kind()) && from.get("namespace").text() == route.namespace().0)
}

fn exposes(grant: Object, backend: Backend) -> bool {
    let has_name = |to: Node| to.get("name").text().is_none_or(|name| Some(name) == backend.name());
    grant.at("spec.to").items().any(|to| is_of_kind(to, backend.kind()) && has_name(to))
}

/// The one part of a grant that keeps it from allowing this reference.
fn near_miss<'a>(grant: Object<'a>, route: Object, backend: Backend) -> Option<(Node<'a>, &'static str)> {
    match (grant.namespace().may_be(backend.namespace()), admits(grant, route), exposes(grant, backend)) {
        (false, true, true) => Some((grant.at("metadata.namespace"), "this grant is in the wrong namespace")),
        (true, false, true) => {
            Some((grant.at("spec.from"), "this does not list the route's kind and namespace"))
        }
        (true, true, false) => Some((grant.at("spec.to"), "this does not list the backend")),
        _ => None,
    }
}
