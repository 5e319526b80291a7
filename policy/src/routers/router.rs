//! What the rest of the policy asks of a router.

use std::collections::BTreeSet;

use super::prelude::*;

/// A Rollout's settings for one router.
///
/// The defaults suit a router that keeps weighted lists of Services in objects that the Rollout names.
/// Such a router implements only `settings`, `objects` and `routes_in`.
pub trait Router<'a> {
    /// Its part of `trafficRouting`.
    fn settings(&self) -> Node<'a>;

    /// The objects that the settings name, whose routing it changes or copies.
    fn objects(&self) -> Vec<Named<'a>>;

    /// Every weighted route that users write in `object`, each with what it is to the Rollout. `None`
    /// if the object holds no such routes, or if the `routing/` rules are not to judge them.
    fn routes_in(&self, _object: Object<'a>) -> Option<Vec<Route<'a>>> {
        None
    }

    /// The object with the routes, where one of [`Self::objects`] only points at it.
    fn leads_to(&self, _object: Object<'a>) -> Option<Named<'a>> {
        None
    }

    /// The Services between which it splits.
    fn services(&self) -> Sides<'a> {
        Sides::services(self.canary())
    }

    // For `references`.

    /// Asks for one of [`Self::objects`].
    fn need_object(&self, object: Named<'a>, needs: &mut Needs<'a>) {
        needs.require(object);
    }

    /// Asks for the objects that bear on it although the settings do not name them.
    fn need_neighbours(&self, _needs: &mut Needs<'a>) {}

    // For the `routing/` rules.

    /// Whether Argo Rollouts rejects the Rollout without `stableService` and `canaryService`.
    fn needs_services(&self) -> bool {
        true
    }

    /// What it splits between, and how to speak of that.
    fn side_terms(&self) -> SideTerms<'a> {
        SideTerms::services(self.services())
    }

    /// The name by which a backend would be one of the two sides.
    fn side_name(&self, backend: &Backend<'a>) -> Option<&'a str> {
        Host::first_label(backend.name)
    }

    /// The routes that the settings list by name.
    fn route_list(&self) -> Option<RouteList<'a>> {
        None
    }

    /// The key of the list that would make `route` the Rollout's.
    fn list_key(&self, _route: &Route) -> &'static str {
        self.route_list().map_or("routes", |list| list.key)
    }

    /// Those of an object's `routes` from which the controller picks, because the settings list none.
    fn routes_to_pick_from<'r>(&self, _object: Object<'a>, _routes: &'r [Route<'a>]) -> Vec<&'r Route<'a>> {
        Vec::new()
    }

    /// The weight of a third backend that states none. Only a router that leaves such a backend its
    /// weight beside the Rollout's 100 has one.
    fn extra_backend_weight(&self) -> Option<i64> {
        None
    }

    fn ports(&self) -> Ports {
        Ports::OfService
    }

    /// The fields with ports that it uses on both Services.
    fn shared_ports(&self, _given: &Given<'a>) -> Vec<Node<'a>> {
        Vec::new()
    }

    fn matching(&self) -> Matching {
        Matching::Any
    }

    /// The class that its Ingresses must have, if that is known.
    fn ingress_class(&self) -> Option<&'static str> {
        None
    }

    // For the `conflict/` rules.

    /// The fields that it writes in objects that users also apply.
    fn writes(&self, given: &Given<'a>) -> Vec<Write<'a>> {
        let write = |(claim, object)| {
            let routes = self.owned_routes(self.route_holder(object, given)?);
            Some(Write::weights(claim, routes))
        };
        self.given_objects(given).into_iter().filter_map(write).collect()
    }

    /// The parts of one of [`Self::objects`] that no other Rollout may write, each in words and with the
    /// field that claims it.
    fn exclusive_parts(&self, object: Named<'a>, given: &Given<'a>) -> Vec<(String, Node<'a>)> {
        let routes = given.find_named(object).into_iter().flat_map(|found| self.owned_routes(found));
        routes.map(|route| (route.as_part(), object.field)).collect()
    }

    /// The objects in which it removes the routes that `managedRoutes` lists.
    fn managed_route_holders(&self) -> Vec<Named<'a>> {
        Vec::new()
    }

    // For `traffic::patches`.

    /// The objects to patch, by name. `None` if there are no patches for this router.
    fn patch_targets(&self) -> Option<Vec<PatchTarget<'a>>> {
        Some(self.objects().into_iter().map(PatchTarget::from).collect())
    }

    /// Where the objects are that the settings choose by label.
    fn selected_kinds(&self) -> Vec<(Kind<'a>, Namespace<'a>)> {
        Vec::new()
    }

    /// Whether to patch `object` although it may be none of [`Self::patch_targets`].
    fn selects(&self, _object: Object<'a>) -> bool {
        false
    }

    /// Adds the operations that give `object` the split, or says why there can be none.
    fn patch(&self, object: Object<'a>, split: &Split, operations: &mut Operations) -> Result<(), String> {
        patch_routes(self.canary(), &self.owned_routes(object), WeightFormat::RELATIVE, split, operations)
    }

    // For `progress::explain`.

    /// What the routes of one of [`Self::patch_targets`] send to the canary now.
    fn canary_shares(&self, object: Object<'a>) -> Vec<CanaryShare> {
        self.owned_routes(object).iter().filter_map(|route| route.canary_share(0)).collect()
    }

    // These follow from the above.

    fn canary(&self) -> Canary<'a> {
        Canary::around(self.settings())
    }

    /// Those of [`Self::objects`] that were given, each once, with the field that names it.
    fn given_objects(&self, given: &Given<'a>) -> Vec<(Node<'a>, Object<'a>)> {
        let mut seen = BTreeSet::new();
        let found =
            self.objects().into_iter().filter_map(|named| Some((named.field, given.find_named(named)?)));
        found.filter(|(_, object)| seen.insert(object.number())).collect()
    }

    /// `object`, or the one that it leads to if that was given.
    fn route_holder(&self, object: Object<'a>, given: &Given<'a>) -> Option<Object<'a>> {
        self.leads_to(object).map_or(Some(object), |next| given.find_named(next))
    }

    /// The routes of `object` whose weights follow the Rollout's steps.
    fn owned_routes(&self, object: Object<'a>) -> Vec<Route<'a>> {
        self.routes_in(object).into_iter().flatten().filter(Route::is_owned).collect()
    }
}
