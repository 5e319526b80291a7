//! Every kind's weighted lists in one form, each with the limits of its own specification.

use crate::model::{Document, Kind, Node, Object};
use crate::routers::alb::target_groups;
use crate::routers::gateway::{Backend, Route};
use crate::routers::traefik;

pub(super) const KINDS: &[Kind<'static>] = &[
    Kind::ROLLOUT,
    Kind::VIRTUAL_SERVICE,
    Kind::HTTP_ROUTE,
    Kind::GRPC_ROUTE,
    Kind::TCP_ROUTE,
    Kind::TLS_ROUTE,
    Kind::TRAFFIC_SPLIT,
    Kind::INGRESS,
    traefik::SERVICE,
    traefik::LEGACY_SERVICE,
];

const INT32_MAX: i64 = i32::MAX as i64;
const ALB_ACTION_PREFIX: &str = "alb.ingress.kubernetes.io/actions.";
const ALB_MAX_WEIGHT: i64 = 999;
const NGINX_PREFIX: &str = "nginx.ingress.kubernetes.io";
pub(super) const NGINX_LEAST_TOTAL: i64 = 100;

/// Backends that share some traffic.
pub(super) struct Split<'a> {
    /// The list, or the annotation that holds it.
    pub at: Node<'a>,
    pub weights: Vec<Weight<'a>>,
    pub max: i64,
    /// What becomes of a weight that is not in `0..=max`.
    pub if_out_of_range: &'static str,
    pub if_all_zero: AllZero,
}

/// What a router makes of a split in which every weight is zero.
#[derive(Clone, Copy)]
pub(super) enum AllZero {
    Works,
    ServesNothing,
    IsRejected,
}

pub(super) struct Weight<'a> {
    pub at: Node<'a>,
    /// The weight or its default. What is no whole number is kept as written.
    pub value: Result<i64, String>,
}

impl<'a> Weight<'a> {
    fn of(field: Node<'a>, default: i64) -> Self {
        Self { at: field, value: whole_number(field, default) }
    }
}

fn whole_number(field: Node, default: i64) -> Result<i64, String> {
    field.present().map_or(Ok(default), |field| field.int().ok_or_else(|| field.to_value().to_string()))
}

pub(super) fn splits(object: Object<'_>) -> Vec<Split<'_>> {
    match (object.kind(), Route::of(object)) {
        (_, Some(route)) => route.rules().map(|rule| gateway_api(rule.0.get("backendRefs"))).collect(),
        (Kind::ROLLOUT, _) => recorded(object).into_iter().collect(),
        (Kind::VIRTUAL_SERVICE, _) => {
            let routes =
                ["http", "tls", "tcp"].into_iter().flat_map(|protocol| object.spec().get(protocol).items());
            routes.map(|route| istio(route.get("route"))).collect()
        }
        (Kind::TRAFFIC_SPLIT, _) => vec![smi(object.at("spec.backends"))],
        (Kind::INGRESS, _) => {
            let annotations = object.at("metadata.annotations").fields();
            annotations.filter_map(|(key, value)| alb(key, value).or_else(|| nginx(key, value))).collect()
        }
        (Kind { name: "TraefikService", .. }, _) => vec![traefik(object.at("spec.weighted.services"))],
        _ => Vec::new(),
    }
}

/// A Rollout's `status.canary.weights`.
pub(super) fn recorded(rollout: Object<'_>) -> Option<Split<'_>> {
    let at = rollout.at("status.canary.weights").present()?;
    let sides = [at.get("canary"), at.get("stable")].into_iter().chain(at.get("additional").items());
    Some(Split {
        at,
        weights: sides.map(|side| Weight::of(side.get("weight"), 0)).collect(),
        max: rollout.at("spec.strategy.canary.trafficRouting.maxTrafficWeight").int().unwrap_or(100),
        if_out_of_range: "no router can carry it out",
        if_all_zero: AllZero::Works,
    })
}

/// Whether a Rollout's recorded weights may date from another `maxTrafficWeight`. Holding them to
/// the new one would deny the very edit that changes it.
pub(super) fn predates_spec(rollout: Object, previous: Option<Object>) -> bool {
    let weights = |rollout: Object| rollout.at("status.canary.weights").to_value();
    let observed = rollout.at("status.observedGeneration").text().and_then(|text| text.parse::<i64>().ok());
    let is_behind =
        observed.zip(rollout.at("metadata.generation").int()).is_some_and(|(seen, now)| seen < now);
    is_behind || previous.is_some_and(|previous| weights(previous) == weights(rollout))
}

fn listed(list: Node<'_>, default: i64) -> Vec<Weight<'_>> {
    list.items().map(|backend| Weight::of(backend.get("weight"), default)).collect()
}

fn gateway_api(at: Node<'_>) -> Split<'_> {
    Split {
        at,
        weights: listed(at, 1),
        max: Backend::MAX_WEIGHT,
        if_out_of_range: "the API server will reject the route",
        if_all_zero: AllZero::ServesNothing,
    }
}

fn istio(at: Node<'_>) -> Split<'_> {
    let weights = listed(at, 0);
    // A lone destination gets everything, whatever its weight.
    let if_all_zero = if weights.len() > 1 { AllZero::IsRejected } else { AllZero::Works };
    Split {
        at,
        weights,
        max: INT32_MAX,
        if_out_of_range: "Istio will reject the VirtualService",
        if_all_zero,
    }
}

fn smi(at: Node<'_>) -> Split<'_> {
    // Weights were quantities in the first version. Only their sign matters here.
    let takes_quantities = at.object().api_version().ends_with("/v1alpha1");
    let weight = |backend| {
        let field = Node::get(backend, "weight");
        let text = field.text().filter(|_| takes_quantities);
        let number =
            text.map(|text| text.trim_end_matches(char::is_alphabetic)).and_then(|n| n.parse::<f64>().ok());
        match number {
            Some(number) if number >= 0.0 => Weight { at: field, value: Ok(i64::from(number > 0.0)) },
            _ => Weight::of(field, 0),
        }
    };
    Split {
        at,
        weights: at.items().map(weight).collect(),
        max: INT32_MAX,
        if_out_of_range: "no mesh can carry it out",
        if_all_zero: AllZero::ServesNothing,
    }
}

fn traefik(at: Node<'_>) -> Split<'_> {
    Split {
        at,
        weights: listed(at, 1),
        max: INT32_MAX,
        if_out_of_range: "Traefik cannot carry it out",
        if_all_zero: AllZero::ServesNothing,
    }
}

/// The `canary-weight-total` beside a `canary-weight` annotation of ingress-nginx, whose prefix can
/// be changed.
pub(super) fn nginx_total<'a>(key: &str, weight: Node<'a>) -> Option<Option<Node<'a>>> {
    let prefix = key.strip_suffix("/canary-weight")?;
    let sibling = |name: &str| weight.parent().find(&format!("{prefix}/{name}"));
    (prefix == NGINX_PREFIX || sibling("canary").is_some()).then(|| sibling("canary-weight-total"))
}

/// The number in an annotation. One that is not quoted is a fault of the manifest, not of the weight.
pub(super) fn annotated_number(annotation: Node) -> Result<i64, String> {
    annotation.to_string().parse().map_err(|_| annotation.to_value().to_string())
}

fn nginx<'a>(key: &str, at: Node<'a>) -> Option<Split<'a>> {
    let total = nginx_total(key, at)?.and_then(|total| annotated_number(total).ok());
    Some(Split {
        at,
        weights: vec![Weight { at, value: annotated_number(at) }],
        max: total.unwrap_or_default().max(NGINX_LEAST_TOTAL),
        if_out_of_range: "ingress-nginx will send the canary either all requests or none",
        if_all_zero: AllZero::Works,
    })
}

fn alb<'a>(key: &str, at: Node<'a>) -> Option<Split<'a>> {
    key.strip_prefix(ALB_ACTION_PREFIX)?;
    let action = Document::parse(at.text()?).ok()?;
    let groups = target_groups(action.object().root());
    let is_shared = groups.clone().nth(1).is_some();
    let value = |group: Node| match group.get_ignoring_case("weight") {
        weight if is_shared && !weight.exists() => Err("null".to_owned()),
        weight => whole_number(weight, 1),
    };
    Some(Split {
        at,
        weights: groups.map(|group| Weight { at, value: value(group) }).collect(),
        max: ALB_MAX_WEIGHT,
        if_out_of_range: "the load balancer will not be updated",
        if_all_zero: AllZero::ServesNothing,
    })
}
