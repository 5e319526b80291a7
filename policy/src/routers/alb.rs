//! AWS Load Balancer Controller: the weights are JSON in an action annotation of each Ingress.

use serde_json::{Value, json};

use super::prelude::*;
use crate::model::Document;

pub const ALB: &Profile = &Profile {
    name: "ALB",
    key: Key::BuiltIn(field("alb", SETTINGS)),
    kinds: &[ingress::KIND],
    features: &[
        (Feature::HeaderRoutes, Behaviour::AlbHeaderRoutes),
        (Feature::PingPong, Behaviour::AlbPingPong),
        (Feature::ExperimentWeights, Behaviour::AlbExperimentWeights),
    ],
    read: |settings| Rc::new(Alb(settings)),
};

const SETTINGS: Shape = Struct(&[
    field("ingress", Text),
    field("ingresses", TEXTS).since(1, 6),
    required("servicePort", Int32),
    field("rootService", Text),
    field("annotationPrefix", Text),
    field("stickinessConfig", Struct(&[required("enabled", Bool), required("durationSeconds", Int64)]))
        .since(1, 2),
]);

const DEFAULT_PREFIX: &str = "alb.ingress.kubernetes.io";

/// The largest weight of a target group.
const MOST_WEIGHT: u32 = 999;

/// The port name that makes a backend stand for an action rather than a Service.
pub const USE_ANNOTATION: &str = "use-annotation";

/// A Rollout's `trafficRouting.alb`.
#[derive(Clone, Copy, Debug)]
pub struct Alb<'a>(pub Node<'a>);

impl<'a> Alb<'a> {
    pub fn of(canary: Canary<'a>) -> Option<Self> {
        ALB.settings(canary).map(Self)
    }

    /// The field that names the weighted action: `rootService`, or else `stableService`.
    pub fn action(self) -> Node<'a> {
        let root = self.0.get("rootService");
        if root.text().is_some() { root } else { self.0.object().at("spec.strategy.canary.stableService") }
    }

    /// The whole key of an annotation such as `target-type`.
    pub fn annotation_key(self, name: &str) -> String {
        format!("{}/{name}", self.0.get("annotationPrefix").text().unwrap_or(DEFAULT_PREFIX))
    }

    /// The key of the annotation that holds the weights.
    pub fn action_key(self) -> Option<String> {
        Some(self.annotation_key(&format!("actions.{}", self.action().text()?)))
    }

    pub fn service_port(self) -> Node<'a> {
        self.0.get("servicePort")
    }
}

impl<'a> Router<'a> for Alb<'a> {
    fn settings(&self) -> Node<'a> {
        self.0
    }

    fn objects(&self) -> Vec<Named<'a>> {
        named_by_each(Kind::INGRESS, one_or_many(self.0, "ingress", "ingresses"))
    }

    fn services(&self) -> Sides<'a> {
        Sides::ping_pong_first(self.canary())
    }

    fn need_neighbours(&self, needs: &mut Needs<'a>) {
        if let Some(users) = needs.users_of(self.action(), Kind::INGRESS) {
            users.follow();
        }
    }

    fn needs_services(&self) -> bool {
        !self.canary().0.get("pingPong").exists()
    }

    fn shared_ports(&self, _: &Given<'a>) -> Vec<Node<'a>> {
        vec![self.service_port()]
    }

    fn matching(&self) -> Matching {
        Matching::Wildcards
    }

    fn ingress_class(&self) -> Option<&'static str> {
        ingress::class_unless_imitated(self.0, "alb")
    }

    /// The action, if a manifest has it. In a live Ingress it may be the controller's own.
    fn writes(&self, given: &Given<'a>) -> Vec<Write<'a>> {
        let manifests = self.given_objects(given).into_iter().filter(|(_, ingress)| !ingress.is_live());
        let write = |(claim, ingress): (_, Object<'a>)| {
            let action = ingress.at("metadata.annotations").find(&self.action_key()?)?;
            Some(Write { claim, what: Written::Weights, fields: vec![action] })
        };
        manifests.filter_map(write).collect()
    }

    fn exclusive_parts(&self, _: Named<'a>, _: &Given<'a>) -> Vec<(String, Node<'a>)> {
        self.action().present().map(|action| (format!("action `{action}`"), action)).into_iter().collect()
    }

    fn patch(&self, ingress: Object<'a>, split: &Split, operations: &mut Operations) -> Result<(), String> {
        let sides = self.services();
        let (Some(key), Some(port), Some(stable), Some(new)) =
            (self.action_key(), self.service_port().present(), sides.stable.text(), sides.canary.text())
        else {
            return Err("the Rollout needs two Services and a `servicePort`".to_owned());
        };
        let split = split.within(MOST_WEIGHT);
        let additional = split.additional().iter().map(|share| (share.name.as_str(), share.weight));
        let weights: Vec<_> =
            [(new, split.canary())].into_iter().chain(additional).chain([(stable, split.stable())]).collect();

        let written = ingress.at("metadata.annotations").find(&key);
        if written.and_then(Node::str).is_some_and(|action| has_weights(action, &weights)) {
            return Ok(());
        }
        let group = |&(service, weight): &(&str, u32)| json!({"ServiceName": service, "ServicePort": port.to_string(), "Weight": weight});
        let mut forward = json!({"TargetGroups": weights.iter().map(group).collect::<Value>()});
        let stickiness = self.0.get("stickinessConfig");
        if stickiness.get("enabled").is_true() {
            forward["TargetGroupStickinessConfig"] =
                json!({"Enabled": true, "DurationSeconds": stickiness.get("durationSeconds").int()});
        }
        written.into_iter().for_each(|action| operations.guard(action));
        operations.annotate(ingress, &key, json!({"Type": "forward", "ForwardConfig": forward}).to_string());
        Ok(())
    }

    fn canary_shares(&self, ingress: Object<'a>) -> Vec<CanaryShare> {
        let written = self.action_key().and_then(|key| ingress.at("metadata.annotations").find(&key)?.text());
        let Some(Ok(action)) = written.map(Document::parse) else { return Vec::new() };
        let (groups, name) = (target_groups(action.object().root()), self.services().canary.text());
        let weight =
            |group: Node| group.get_ignoring_case("weight").int().unwrap_or(0).clamp(0, MOST_WEIGHT.into());
        let canary = groups.clone().filter(|group| group.get_ignoring_case("serviceName").text() == name);
        let place = ingress.to_string();
        vec![CanaryShare { place, weight: canary.map(weight).sum(), total: groups.map(weight).sum() }]
    }
}

/// The target groups of a parsed action. Argo Rollouts writes its keys with capitals.
fn target_groups(action: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    action.get_ignoring_case("forwardConfig").get_ignoring_case("targetGroups").items()
}

fn has_weights(action: &str, weights: &[(&str, u32)]) -> bool {
    let Ok(action) = Document::parse(action) else { return false };
    let groups = target_groups(action.object().root());
    let has = |&(service, weight): &(&str, u32)| {
        let mut own =
            groups.clone().filter(|group| group.get_ignoring_case("serviceName").str() == Some(service));
        own.any(|group| group.get_ignoring_case("weight").int() == Some(weight.into()))
    };
    groups.clone().count() == weights.len() && weights.iter().all(has)
}

/// The weights in an annotation, if it is an action.
pub(super) fn annotated_weights<'a>(key: &str, at: Node<'a>) -> Option<WeightList<'a>> {
    key.strip_prefix(DEFAULT_PREFIX)?.strip_prefix("/actions.")?;
    let action = Document::parse(at.text()?).ok()?;
    let groups = target_groups(action.object().root());
    let is_shared = groups.clone().nth(1).is_some();
    let value = |group: Node| match group.get_ignoring_case("weight") {
        weight if is_shared && !weight.exists() => Err("null".to_owned()),
        weight => Weight::of(weight, 1).value,
    };
    Some(WeightList {
        at,
        weights: groups.map(|group| Weight { at, value: value(group) }).collect(),
        max: MOST_WEIGHT.into(),
        if_out_of_range: "the load balancer will not be updated",
        if_all_zero: AllZero::ServesNothing,
    })
}
