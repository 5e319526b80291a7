//! Istio's answers as a [`Router`].

use super::name::virtual_services;
use super::{Istio, Protocol, VirtualServiceName};
use crate::model::rollout::POD_HASH_LABEL;
use crate::routers::prelude::*;

impl<'a> Router<'a> for Istio<'a> {
    fn settings(&self) -> Node<'a> {
        self.settings
    }

    fn objects(&self) -> Vec<Named<'a>> {
        virtual_services(self.settings).chain(self.destination_rule()).collect()
    }

    fn routes_in(&self, object: Object<'a>) -> Option<Vec<Route<'a>>> {
        object.is(Kind::VIRTUAL_SERVICE).then(|| self.routes(object))
    }

    fn need_object(&self, object: Named<'a>, needs: &mut Needs<'a>) {
        let need = needs.require(object);
        if object.kind == Kind::DESTINATION_RULE {
            need.follow();
        }
        if let Some(written) = object.field.text().filter(|written| *written != object.name) {
            // The hosts may be aliases in that namespace, or the dots may be part of the name.
            need.follow();
            needs.named(object.kind, self.settings.object().namespace(), written);
            // A DestinationRule beside it would be in the wrong place.
            if let Some(rule) = self.destination_rule() {
                needs.named(rule.kind, object.namespace, rule.name);
            }
        }
    }

    fn need_neighbours(&self, needs: &mut Needs<'a>) {
        // The Service that clients call most often has the Rollout's name.
        let root = self.settings.object().at("metadata.name");
        for service in [self.services.canary, root] {
            if let Some(users) = needs.users_of(service, Kind::VIRTUAL_SERVICE) {
                users.target.namespace = Namespace::ANY;
            }
        }
    }

    fn needs_services(&self) -> bool {
        self.subsets.is_none() && !self.canary.0.get("pingPong").exists()
    }

    fn side_terms(&self) -> SideTerms<'a> {
        SideTerms {
            fields: self.sides(),
            noun: if self.subsets.is_some() { "subset" } else { "Service" },
            if_missing: self.if_broken(),
            advice_without_list: None,
        }
    }

    fn side_name(&self, backend: &Backend<'a>) -> Option<&'a str> {
        match self.subsets {
            Some(_) => backend.node.at("destination.subset").text(),
            None => Host::first_label(backend.name),
        }
    }

    fn list_key(&self, route: &Route) -> &'static str {
        Protocol::ALL.into_iter().find(|protocol| protocol.holds(route)).unwrap_or(Protocol::Http).list_key()
    }

    fn routes_to_pick_from<'r>(&self, object: Object<'a>, routes: &'r [Route<'a>]) -> Vec<&'r Route<'a>> {
        let lists_none = Protocol::ALL.iter().all(|protocol| self.selectors(object, *protocol).is_empty());
        routes.iter().filter(|route| lists_none && !self.is_managed(route)).collect()
    }

    fn matching(&self) -> Matching {
        Matching::Re2
    }

    fn writes(&self, given: &Given<'a>) -> Vec<Write<'a>> {
        let mut writes = Vec::new();
        for (claim, object) in self.given_objects(given) {
            if object.is(Kind::DESTINATION_RULE) {
                let subsets = object.at("spec.subsets").items();
                let owned =
                    subsets.filter(|subset| self.sides().role_of(subset.get("name").text()).is_some());
                let fields = owned.map(|subset| subset.get("labels").get(POD_HASH_LABEL)).collect();
                writes.push(Write { claim, what: Written::SubsetHashes, fields });
            } else {
                writes.push(Write::weights(claim, self.owned_routes(object)));
            }
            writes.extend(Write::added_route(claim, object.at("spec.http")));
        }
        writes
    }

    fn exclusive_parts(&self, object: Named<'a>, given: &Given<'a>) -> Vec<(String, Node<'a>)> {
        if object.kind == Kind::DESTINATION_RULE {
            return self.sides().named().map(|(_, subset)| (format!("subset `{subset}`"), subset)).collect();
        }
        let Some(found) = given.find_named(object) else { return Vec::new() };
        // Names are enough for http routes, which spares reading all of them for each rival.
        let listed = self.selectors(found, Protocol::Http);
        let has_others = [Protocol::Tls, Protocol::Tcp].iter().any(|it| found.spec().get(it.key()).exists());
        if !listed.is_empty() && !has_others {
            return listed.iter().map(|name| (format!("route `{name}`"), object.field)).collect();
        }
        self.owned_routes(found).iter().map(|route| (route.as_part(), object.field)).collect()
    }

    fn managed_route_holders(&self) -> Vec<Named<'a>> {
        VirtualServiceName::all(self.settings).filter_map(|name| name.readings().next()).collect()
    }

    fn patch_targets(&self) -> Option<Vec<PatchTarget<'a>>> {
        Some(virtual_services(self.settings).map(PatchTarget::from).collect())
    }

    fn patch(&self, object: Object<'a>, split: &Split, operations: &mut Operations) -> Result<(), String> {
        let format = WeightFormat { are_percentages: true, ..WeightFormat::RELATIVE };
        patch_routes(self.canary, &self.owned_routes(object), format, split, operations)
    }
}
