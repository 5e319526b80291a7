use std::collections::BTreeMap;

use crate::routers::gateway::{Route, RouteRule};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "gateway/rule-serves-nothing",
    severity: Severity::Warning,
    summary: "A route's rule has no backends, or an earlier rule takes all its requests",
    why: "A rule with no backends fails every request that it matches, unless a filter responds. If two \
          rules have the same matches, the first gets every request, and a canary in the second is never \
          tested. Put backends that share traffic in one rule.",
    bad: "
rules:
  - backendRefs:
      - {name: checkout-stable, port: 80, weight: 90}
  - backendRefs:
      - {name: checkout-canary, port: 80, weight: 10}
",
    good: "
rules:
  - backendRefs:
      - {name: checkout-stable, port: 80, weight: 90}
      - {name: checkout-canary, port: 80, weight: 10}
",
    subjects: &[Kind::HTTP_ROUTE, Kind::GRPC_ROUTE],
    check,
};

/// Filters that only change a request or response on its way.
const PASSIVE_FILTERS: &[&str] =
    &["RequestHeaderModifier", "RequestMirror", "ResponseHeaderModifier", "URLRewrite"];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    if Route(subject).may_be_a_fragment() {
        return;
    }
    let mut first_with_match = BTreeMap::new();
    for rule in Route(subject).rules() {
        let winners = matches(rule).into_iter().map(|key| *first_with_match.entry(key).or_insert(rule.0));
        let winners: Vec<_> = winners.collect();
        let is_passive =
            |filter: Node| filter.get("type").str().is_some_and(|kind| PASSIVE_FILTERS.contains(&kind));
        if let Some(winner) = winners.first()
            && !winners.iter().any(|winner| winner.is(rule.0))
        {
            cx.report(
                rule.0,
                "an earlier rule has the same matches, so this one will get no requests",
                "to share the traffic, put the backends in one rule; or make the matches differ",
            )
            .related(*winner, "this rule gets them");
        } else if rule.backends().next().is_none() && rule.0.get("filters").items().all(is_passive) {
            cx.report(
                rule.0,
                "this rule has no backends, so every request that it matches will fail",
                "add `backendRefs`; if the next rule has them, remove the `-` that starts it",
            );
        }
    }
}

/// Each of a rule's matches as text, in which the default path equals one that is left out.
fn matches(rule: RouteRule) -> Vec<String> {
    let text = |conditions: Node| {
        let path = conditions.get("path");
        let others = conditions.fields().filter(|(key, _)| *key != "path").into_map();
        let others = others.iter().map(|(key, value)| format!(" {key} {value}"));
        let kind = path.get("type").str().unwrap_or("PathPrefix");
        format!("{kind} {}{}", path.get("value").str().unwrap_or("/"), others.collect::<String>())
    };
    let list = rule.0.get("matches");
    if list.is_empty() { vec![text(list)] } else { list.items().map(text).collect() }
}
