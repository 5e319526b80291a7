use std::collections::{BTreeMap, BTreeSet};

use crate::model::Named;
use crate::routers;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/shared-route",
    severity: Severity::Error,
    summary: "Two Rollouts write the same route, subset or action",
    why: "Each Rollout writes its own weights or pod hashes at every reconcile, and removes its managed \
          routes, even when idle. So each undoes the other's release.\n\n\
          Rollouts can share a VirtualService, DestinationRule or Ingress if each has its own part of it.",
    bad: "
# Another Rollout has the route cart of this VirtualService.
virtualService: {name: shop, routes: [cart]}
",
    good: "
virtualService: {name: shop, routes: [checkout]}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

/// Each name counts once for each object, so two long lists would make millions.
const MOST_MANAGED_ROUTES: usize = 4096;

/// An object's kind, namespace and name.
type Identity<'a> = (&'a str, Option<&'a str>, &'a str);

/// An object, and a part of it in words.
type Part<'a> = (Identity<'a>, String);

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
            let ((kind, _, name), part) = part;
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
        claims.insert((identity(object), part), field);
    };
    let routers = routers::used_by(canary);
    let mut seen = BTreeSet::new();
    for router in &routers {
        for object in router.objects().into_iter().filter(|object| seen.insert(identity(*object))) {
            for (part, field) in router.exclusive_parts(object, &cx.given) {
                claim(object, part, field);
            }
        }
    }
    seen.clear();
    let holders = routers.iter().flat_map(|router| router.managed_route_holders());
    let holders = holders.filter(|object| seen.insert(identity(*object)));
    let names = routers::managed_routes(canary).filter(|name| name.exists());
    let pairs = holders.flat_map(|object| names.clone().map(move |name| (object, name)));
    for (object, name) in pairs.take(MOST_MANAGED_ROUTES) {
        claim(object, format!("managed route `{name}`"), name);
    }
    claims
}

fn identity(object: Named<'_>) -> Identity<'_> {
    (object.kind.name, object.namespace.0, object.name)
}
