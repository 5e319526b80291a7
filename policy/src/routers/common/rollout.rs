//! The parts of a Rollout that several routers read.

use crate::model::rollout::Canary;
use crate::model::{Kind, Named, Node, Object};

/// The `name` field of each entry of `managedRoutes`.
pub fn managed_routes(canary: Canary<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    canary.0.at("trafficRouting.managedRoutes").items().map(|route| route.get("name"))
}

/// The body of each `setHeaderRoute` and `setMirrorRoute` step.
pub fn route_steps(canary: Canary<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    canary.steps_of("setHeaderRoute").chain(canary.steps_of("setMirrorRoute"))
}

/// Whether a route step adds its route. One without `match` removes it.
pub fn adds_route(step: Node) -> bool {
    !step.get("match").is_empty()
}

/// Whether the Rollout's controller made `object`.
pub fn is_controlled_by(object: Object, rollout: Object) -> bool {
    let uid = rollout.at("metadata.uid").text();
    object.at("metadata.ownerReferences").items().any(|owner| {
        owner.get("controller").is_true()
            && Kind::of(owner) == Kind::ROLLOUT
            && owner.get("name").text() == Some(rollout.name())
            && uid.zip(owner.get("uid").text()).is_none_or(|(ours, theirs)| ours == theirs)
    })
}

/// The values of a setting that has a singular and a plural form.
pub fn one_or_many<'a>(settings: Node<'a>, one: &'a str, many: &'a str) -> Vec<Node<'a>> {
    settings.get(one).present().into_iter().chain(settings.get(many).items()).collect()
}

/// The objects of one kind that some fields name.
pub fn named_by_each<'a>(kind: Kind<'a>, fields: impl IntoIterator<Item = Node<'a>>) -> Vec<Named<'a>> {
    fields.into_iter().filter_map(|field| Named::by(kind, field)).collect()
}

/// `stem` and `-canary`, within the 253 characters that a name may have.
pub fn canary_name(stem: &str) -> String {
    format!("{stem:.246}-canary")
}
