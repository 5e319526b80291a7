//! SMI: the controller makes a TrafficSplit of its own.

use super::prelude::*;

pub const SMI: &Profile = &Profile {
    name: "SMI",
    key: Key::BuiltIn(field("smi", Struct(&[field("rootService", Text), field("trafficSplitName", Text)]))),
    kinds: &[RoutingKind::new(Kind::TRAFFIC_SPLIT, "trafficsplits")
        .with_needs(needs_of_split)
        .with_weights(weights)],
    features: &[(Feature::ExperimentWeights, Behaviour::SmiExperimentWeights)],
    read: |settings| Rc::new(Smi(settings)),
};

/// A Rollout's `trafficRouting.smi`.
struct Smi<'a>(Node<'a>);

impl<'a> Router<'a> for Smi<'a> {
    fn settings(&self) -> Node<'a> {
        self.0
    }

    /// Named by `trafficSplitName`, or else after the Rollout.
    fn objects(&self) -> Vec<Named<'a>> {
        let named = |field| Named::by(Kind::TRAFFIC_SPLIT, field);
        named(self.0.get("trafficSplitName"))
            .or(named(self.0.object().at("metadata.name")))
            .into_iter()
            .collect()
    }

    /// It need not exist yet.
    fn need_object(&self, split: Named<'a>, needs: &mut Needs<'a>) {
        needs.want(split);
    }

    fn need_neighbours(&self, needs: &mut Needs<'a>) {
        needs.users_of(root_service(self.0), Kind::TRAFFIC_SPLIT);
        if let Some(root) = Named::by(Kind::SERVICE, self.0.get("rootService")) {
            needs.require(root);
        }
    }

    fn ports(&self) -> Ports {
        Ports::OfRootService
    }

    fn shared_ports(&self, given: &Given<'a>) -> Vec<Node<'a>> {
        let root = given.named_by(Kind::SERVICE, root_service(self.0));
        root.into_iter().flat_map(|root| root.at("spec.ports").items()).map(|port| port.get("port")).collect()
    }

    fn exclusive_parts(&self, split: Named<'a>, _: &Given<'a>) -> Vec<(String, Node<'a>)> {
        vec![("the backends".to_owned(), split.field)]
    }

    fn patch(&self, object: Object<'a>, split: &Split, operations: &mut Operations) -> Result<(), String> {
        let format = WeightFormat { keeps_strings: takes_quantities(object), ..WeightFormat::RELATIVE };
        patch_routes(self.canary(), &[self.route(object)], format, split, operations)
    }

    fn canary_shares(&self, object: Object<'a>) -> Vec<CanaryShare> {
        Vec::from_iter(self.route(object).canary_share(0))
    }
}

impl<'a> Smi<'a> {
    fn route(&self, split: Object<'a>) -> Route<'a> {
        Route::new(split.spec(), split.at("spec.backends"), self.services(), "service", "port")
    }
}

/// The field that names the Service that clients call: `rootService`, or else `stableService`.
pub fn root_service(settings: Node<'_>) -> Node<'_> {
    let root = settings.get("rootService");
    if root.text().is_some() { root } else { settings.object().at("spec.strategy.canary.stableService") }
}

/// In the first version of the API, weights are quantities, which are strings.
fn takes_quantities(split: Object) -> bool {
    split.api_version().ends_with("/v1alpha1")
}

fn needs_of_split<'a>(split: Object<'a>, needs: &mut Needs<'a>) {
    if let Some(root) = Named::by(Kind::SERVICE, split.at("spec.service")) {
        needs.want(root);
    }
}

fn weights(split: Object<'_>) -> Vec<WeightList<'_>> {
    let mut list = WeightList::relative(split.at("spec.backends"), 0, "no mesh can apply it");
    for weight in list.weights.iter_mut().filter(|_| takes_quantities(split)) {
        let number =
            weight.at.text().and_then(|text| text.trim_end_matches(char::is_alphabetic).parse::<f64>().ok());
        // Only the sign of a quantity matters here.
        if let Some(number) = number.filter(|number| *number >= 0.0) {
            weight.value = Ok(i64::from(number > 0.0));
        }
    }
    vec![list]
}
