//! SMI: the controller makes a TrafficSplit of its own.

use super::{Named, Route, Router};
use crate::model::rollout::Canary;
use crate::model::{Kind, Node, Object};

/// The field that names the Service that clients call: `rootService`, or else `stableService`.
pub fn root_service(settings: Node<'_>) -> Node<'_> {
    let root = settings.get("rootService");
    if root.text().is_some() { root } else { settings.object().at("spec.strategy.canary.stableService") }
}

/// Named by `trafficSplitName`, or else after the Rollout.
pub fn traffic_split(settings: Node<'_>) -> Option<Named<'_>> {
    let named = |field| Named::by(Kind::TRAFFIC_SPLIT, field);
    named(settings.get("trafficSplitName")).or(named(settings.object().at("metadata.name")))
}

pub(super) fn route<'a>(canary: Canary<'a>, split: Object<'a>) -> Option<Route<'a>> {
    let listed = traffic_split(Router::Smi.settings(canary)?)?.is(split);
    let (spec, sides) = (split.spec(), Router::Smi.services(canary));
    Some(Route::new(spec, spec.get("backends"), sides, "service", "port").listed(listed))
}
