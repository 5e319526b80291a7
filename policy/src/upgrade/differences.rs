//! The behaviours that change how a valid Rollout is released, and which Rollouts each bears on.

use super::journey::Journey;
use crate::api::upgrade::Difference;
use crate::api::validate::Location;
use crate::model::rollout::Canary;
use crate::model::{Given, Kind, Node};
use crate::releases::Behaviour;
use crate::routers::istio::{ISTIO, Protocol};
use crate::routers::nginx::NGINX;

pub(super) fn of(given: &Given, journey: &Journey) -> Vec<Difference> {
    let Some(canary) = Canary::of(given.subject()) else { return Vec::new() };
    let difference = |&behaviour: &Behaviour| {
        let starts = behaviour.is_in(journey.end);
        if behaviour.is_in(journey.start) == starts {
            return None;
        }
        let field = field_affected(behaviour, canary, given)?;
        let stop = journey.stops.iter().find(|stop| behaviour.is_in(stop.reached) == starts)?;
        let (change, summary) = (if starts { "" } else { "No longer true: " }, behaviour.summary());
        Some(Difference {
            location: Location {
                object: field.object().number(),
                path: field.pointer(),
                label: String::new(),
            },
            since: stop.border.to_string(),
            description: format!("{change}{summary} ({stop})"),
        })
    };
    Behaviour::ALL.iter().filter_map(difference).collect()
}

/// `None` too for a behaviour that shows as a finding, or that only allows a new field.
fn field_affected<'a>(behaviour: Behaviour, canary: Canary<'a>, given: &Given<'a>) -> Option<Node<'a>> {
    let routing = canary.traffic_routing();
    let filled = |field: Node<'a>| Some(field).filter(|field| !field.is_empty());
    match behaviour {
        Behaviour::IstioTlsRoutes => adopted_route(Protocol::Tls, canary, given),
        Behaviour::IstioTcpRoutes => adopted_route(Protocol::Tcp, canary, given),
        Behaviour::RoundsWithinSurge => canary.steps_of("setWeight").next().filter(|_| routing.is_none()),
        Behaviour::PromotionWeightFromPods => {
            Some(canary.0.get("dynamicStableScale")).filter(|on| on.is_true())
        }
        Behaviour::ServesEveryExperiment => {
            canary.experiment_templates().find(|template| !template.get("weight").exists())
        }
        Behaviour::NginxCopiesTls => {
            let ingresses = NGINX.in_use(canary)?.given_objects(given);
            ingresses.into_iter().find_map(|(_, ingress)| filled(ingress.at("spec.tls")))
        }
        Behaviour::RemovesRoutesWithoutPods => filled(routing?.get("managedRoutes")),
        Behaviour::WeightWaitsForStable => routing,
        Behaviour::InconclusiveRunHolds => {
            canary.0.get("analysis").present().filter(|_| canary.steps_of("pause").next().is_some())
        }
        Behaviour::MinPodsWithinReplicas => {
            let replicas = canary.0.object().at("spec.replicas").int()?;
            Some(canary.0.get("minPodsPerReplicaSet"))
                .filter(|least| routing.is_some() && least.int() > Some(replicas))
        }
        Behaviour::JobWithoutImageIsInconclusive => {
            let templates =
                [Kind::ANALYSIS_TEMPLATE, Kind::CLUSTER_ANALYSIS_TEMPLATE].map(|kind| given.related(kind));
            let mut metrics =
                templates.iter().flatten().flat_map(|template| template.at("spec.metrics").items());
            metrics.find_map(|metric| metric.at("provider.job").present())
        }
        // Only with a router are old pods kept, and by default for too short a time to matter.
        Behaviour::CanaryRollbackIsAnalysed => {
            let is_analysed =
                canary.0.get("analysis").exists() || canary.steps_of("analysis").next().is_some();
            canary.0.get("scaleDownDelaySeconds").present().filter(|_| is_analysed && routing.is_some())
        }
        _ => None,
    }
}

/// A route to both sides, which the Rollout does not list.
fn adopted_route<'a>(protocol: Protocol, canary: Canary<'a>, given: &Given<'a>) -> Option<Node<'a>> {
    let istio = ISTIO.in_use(canary)?;
    let services = istio.given_objects(given).into_iter();
    let unlisted = services.filter(|(field, _)| field.parent().get(protocol.list_key()).is_empty());
    let mut routes = unlisted.flat_map(|(_, service)| istio.owned_routes(service));
    routes.find(|route| protocol.holds(route) && route.has_both_sides()).map(|route| route.node)
}
