use std::collections::{BTreeMap, BTreeSet};

use crate::routers::alb::Alb;
use crate::routers::gateway::Plugin;
use crate::routers::istio::Istio;
use crate::routers::{self, Named, Router};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/shared-route",
    severity: Severity::Error,
    summary: "Two Rollouts write the same route, subset or action",
    why: "Each puts its own weights or pod hashes there whenever it is reconciled, and removes the managed \
          routes that it knows, even while it is idle. So a release of one is undone by the other. Rollouts \
          can share a VirtualService, DestinationRule or Ingress as long as each has its own part of it.",
    bad: "
# In both Rollouts.
virtualService: {name: shop, routes: [primary]}
",
    good: "
# The other has routes: [cart].
virtualService: {name: shop, routes: [checkout]}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

/// Each name counts once for each object, so two long lists would make millions.
const MOST_MANAGED_ROUTES: usize = 4096;

/// An object's kind, namespace and name, and a part of it in words.
type Part<'a> = (&'a str, Option<&'a str>, &'a str, String);

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let is_other = |other: &Object| !other.is_named(Kind::ROLLOUT, subject.namespace(), subject.name());
    let rivals: Vec<_> =
        cx.related(Kind::ROLLOUT).into_iter().filter(is_other).filter_map(Canary::of).collect();
    // Without a namespace, two Rollouts may be alternatives that never meet.
    if rivals.is_empty() || subject.namespace().0.is_none() {
        return;
    }
    let ours = claims(canary, cx);
    for rival in rivals {
        for (part, theirs) in claims(rival, cx) {
            let Some(field) = ours.get(&part) else { continue };
            let (kind, _, name, part) = part;
            cx.report(
                *field,
                format!(
                    "{} also writes {part} of {kind} `{name}`, so each will undo the other",
                    rival.0.object()
                ),
                "give each Rollout its own",
            )
            .related(theirs, "the other Rollout");
        }
    }
}

/// Each part that a Rollout writes, with the field that claims it.
fn claims<'a>(canary: Canary<'a>, cx: &Context<'a>) -> BTreeMap<Part<'a>, Node<'a>> {
    let mut claims = BTreeMap::new();
    let mut claim = |object: Named<'a>, part: String, field: Node<'a>| {
        claims.insert((object.kind.name, object.namespace.0, object.name, part), field);
    };
    let mut takes_managed_routes = Vec::new();
    let mut seen = BTreeSet::new();
    let is_new =
        |(_, object): &(_, Named<'a>)| seen.insert((object.kind.name, object.namespace.0, object.name));
    for (router, object) in routers::routing_objects(canary).into_iter().filter(is_new) {
        match router {
            Router::Istio if object.kind == Kind::DESTINATION_RULE => {
                for (_, subset) in Istio::of(canary).iter().flat_map(|istio| istio.sides().named()) {
                    claim(object, format!("subset `{subset}`"), subset);
                }
            }
            Router::Istio | Router::Apisix => {
                let given = cx.find(object.kind, object.namespace, object.name);
                for route in given.into_iter().flat_map(|given| routers::owned_routes(canary, given)) {
                    claim(object, route.to_string(), object.field);
                }
                takes_managed_routes.push(object);
            }
            Router::Alb => {
                if let Some(action) = Alb::of(canary).and_then(|alb| alb.action().present()) {
                    claim(object, format!("action `{action}`"), action);
                }
            }
            Router::Smi => claim(object, "the backends".to_owned(), object.field),
            Router::Ambassador | Router::AppMesh | Router::Nginx | Router::Traefik => {}
        }
    }
    if let Some(plugin) = Plugin::of(canary) {
        let routes = plugin.named_routes().into_iter().filter(|route| route.takes_header_routes);
        let namespace = plugin.namespace();
        takes_managed_routes.extend(routes.map(|r| Named {
            kind: r.kind,
            namespace,
            name: r.name,
            field: r.field,
        }));
    }
    let names = routers::managed_routes(canary).filter(|name| name.exists());
    let pairs =
        takes_managed_routes.into_iter().flat_map(|object| names.clone().map(move |name| (object, name)));
    for (object, name) in pairs.take(MOST_MANAGED_ROUTES) {
        claim(object, format!("managed route `{name}`"), name);
    }
    claims
}
