//! Apache APISIX: weights in the http rules of an ApisixRoute.

use super::{Named, Route, Router};
use crate::collect::Collect;
use crate::model::rollout::Canary;
use crate::model::{Kind, Node, Object};

pub const ROUTE: Kind = Kind::new("apisix.apache.org", "ApisixRoute");

/// The fields that name the Rollout's rules. Without `rules` it is the one called as the ApisixRoute is.
pub fn rule_names(settings: Node<'_>) -> Vec<Node<'_>> {
    let rules = settings.at("route.rules");
    if rules.is_empty() { vec![settings.at("route.name")] } else { rules.items().collect() }
}

pub(super) fn routes<'a>(canary: Canary<'a>, object: Object<'a>) -> Option<Vec<Route<'a>>> {
    let settings = Router::Apisix.settings(canary)?;
    Named::by(ROUTE, settings.at("route.name")).filter(|named| named.is(object))?;
    let mut wanted = rule_names(settings).into_iter().filter_map(Node::text).into_set();
    let sides = Router::Apisix.services(canary);
    let route = |rule: Node<'a>| {
        // A name selects only the first rule that has it.
        let listed = rule.get("name").text().is_some_and(|name| wanted.remove(name));
        Route::new(rule, rule.get("backends"), sides, "serviceName", "servicePort").listed(listed)
    };
    Some(object.at("spec.http").items().map(route).collect())
}
