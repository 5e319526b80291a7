//! What a Rollout writes into objects that something else applies.

use super::{Route, adds_route, route_steps};
use crate::model::Node;
use crate::model::rollout::Canary;

/// Fields of one object that a Rollout writes.
pub struct Write<'a> {
    /// The Rollout's field that names the object.
    pub claim: Node<'a>,
    pub what: Written<'a>,
    pub fields: Vec<Node<'a>>,
}

#[derive(Clone, Copy)]
pub enum Written<'a> {
    Weights,
    /// The route of this name that a step adds to a list.
    Route(&'a str),
    SubsetHashes,
    SelectorHash,
}

impl<'a> Write<'a> {
    /// The weights of both sides in these routes.
    pub fn weights(claim: Node<'a>, routes: Vec<Route<'a>>) -> Self {
        let backends = routes.into_iter().flat_map(|route| route.backends);
        let sides = backends.filter(|backend| backend.is_stable_or_canary());
        Self { claim, what: Written::Weights, fields: sides.map(|backend| backend.weight()).collect() }
    }

    /// The first route that a step adds to `list`. A rule that hides a whole item hides that one too.
    pub fn added_route(claim: Node<'a>, list: Node<'a>) -> Option<Self> {
        let mut steps = route_steps(Canary::around(claim)).filter(|step| adds_route(*step));
        let name = steps.find_map(|step| step.get("name").text())?;
        Some(Self { claim, what: Written::Route(name), fields: list.items().take(1).collect() })
    }
}
