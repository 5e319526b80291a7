//! An Istio router and a metric, for a controller to call.

mod routes;
mod subsets;
mod weights;

use crate::api::argo_plugin::{Changes, Measurement, Order};
use crate::api::progress::Observation;
use crate::api::traffic::Patch;
use crate::api::validate::Reference;
use crate::api::{InvalidInput, Setting};
use crate::model::rollout::Canary;
use crate::model::{Document, Given, Kind, Named, Object};
use crate::progress;
use crate::references::Needs;
use crate::routers::istio::{Istio, VirtualServiceName};
use crate::routers::{Operations, managed_routes};

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    SetWeight,
    UpdateHash,
    SetHeaderRoute,
    SetMirrorRoute,
    RemoveManagedRoutes,
    Restore,
}

impl Verb {
    fn of(order: &Order) -> Result<Self, InvalidInput> {
        Ok(match order.verb.as_str() {
            "set-weight" => Self::SetWeight,
            "update-hash" => Self::UpdateHash,
            "set-header-route" => Self::SetHeaderRoute,
            "set-mirror-route" => Self::SetMirrorRoute,
            "remove-managed-routes" => Self::RemoveManagedRoutes,
            "restore" => Self::Restore,
            other => return Err(InvalidInput::new(format!("there is no order `{other}`"))),
        })
    }

    fn virtual_services<'a>(self, istio: &Istio<'a>) -> Vec<VirtualServiceName<'a>> {
        let has_nothing_to_remove =
            self == Self::RemoveManagedRoutes && managed_routes(istio.canary).next().is_none();
        let all = VirtualServiceName::all(istio.settings);
        all.filter(|_| self != Self::UpdateHash && !has_nothing_to_remove).collect()
    }

    fn destination_rule<'a>(self, istio: &Istio<'a>) -> Option<Named<'a>> {
        istio.destination_rule().filter(|_| matches!(self, Self::UpdateHash | Self::Restore))
    }
}

/// What [`carry_out`] reads for this order.
pub fn references(rollout: &str, order: &Order) -> Result<Vec<Reference>, InvalidInput> {
    let (rollout, verb) = (Document::parse(rollout)?, Verb::of(order)?);
    let (istio, mut needs) = (router_of(rollout.object())?, Needs::default());
    for named in verb.virtual_services(&istio).into_iter().flat_map(VirtualServiceName::readings) {
        needs.want(named);
    }
    if let Some(rule) = verb.destination_rule(&istio) {
        needs.want(rule);
        if verb == Verb::UpdateHash {
            needs.all(Kind::REPLICA_SET, rule.namespace);
        }
    }
    Ok(needs.into_references())
}

/// The patches for an order.
pub fn carry_out(rollout: &str, related: &[String], order: &Order) -> Result<Changes, InvalidInput> {
    let texts = std::iter::once(rollout).chain(related.iter().map(String::as_str));
    let documents = texts.map(Document::parse).collect::<Result<Vec<_>, _>>()?;
    let (given, verb) = (Given::new(&documents), Verb::of(order)?);
    let istio = router_of(given.subject())?;
    let step = order.step.as_deref().map(Document::parse).transpose()?;

    let mut patches = Vec::new();
    // The hashes come first, so that no weight goes to a subset that selects every pod.
    if let Some(named) = verb.destination_rule(&istio) {
        let rule = given.find_named(named).ok_or_else(|| not_found(named))?;
        if let Some(reason) = subsets::delay(&istio, rule, order, &given).filter(|_| verb == Verb::UpdateHash)
        {
            return Ok(Changes { patches, wait: Some(reason) });
        }
        patches.extend(conditional(rule, |operations| subsets::point(&istio, rule, order, operations))?);
    }
    for name in verb.virtual_services(&istio) {
        let found = name.readings().find_map(|named| given.find_named(named));
        let service = found.ok_or_else(|| not_found(name.as_written()))?;
        let patch = conditional(service, |operations| match (verb, &step) {
            (Verb::SetWeight | Verb::Restore, _) => weights::set(&istio, service, order, operations),
            (Verb::RemoveManagedRoutes, _) => {
                routes::remove_all(&istio, service, operations);
                Ok(())
            }
            (_, Some(step)) => routes::set(&istio, service, verb, step.object().root(), operations),
            (_, None) => Err("the order has no `step`".to_owned()),
        })?;
        // One that is listed twice would conflict with itself.
        patches.extend(patch.filter(|patch| !patches.contains(patch)).into_iter().collect::<Vec<_>>());
    }
    Ok(Changes { patches, wait: None })
}

/// Whether the analysis run of this revision must abort the release.
pub fn measure(
    state: Option<&str>,
    observation: &Observation,
    revision: &str,
) -> Result<Measurement, InvalidInput> {
    // Between two measurements nobody looks.
    let settings = [Setting { name: "resumed".to_owned(), value: "true".to_owned() }];
    let step = |state| progress::step(state, observation, &settings);
    let outcome = step(state).or_else(|_| step(None))?;
    let failed = outcome.verdict.abortable && outcome.verdict.revision == revision;
    Ok(Measurement { failed, message: outcome.verdict.reason, state: outcome.state })
}

fn router_of(rollout: Object<'_>) -> Result<Istio<'_>, InvalidInput> {
    let routing = rollout.at("spec.strategy.canary.trafficRouting");
    let istio = Canary::of(rollout).and_then(Istio::of);
    let istio = istio.ok_or_else(|| InvalidInput::at(routing, "the Rollout has no settings for Istio"))?;
    if VirtualServiceName::all(istio.settings).next().is_none() {
        return Err(InvalidInput::at(istio.settings, "the settings name no VirtualService"));
    }
    Ok(istio)
}

fn not_found(named: Named) -> InvalidInput {
    InvalidInput::at(named.field, format!("{} `{}` was not found", named.kind.name, named.name))
}

/// The patch that `build` makes, if it changes anything. It applies only to this version of `object`.
fn conditional(
    object: Object,
    build: impl FnOnce(&mut Operations) -> Result<(), String>,
) -> Result<Option<Patch>, InvalidInput> {
    let mut operations = Operations::default();
    build(&mut operations).map_err(|cause| InvalidInput::at(object.spec(), format!("{object}: {cause}")))?;
    Ok(operations.only_for(object).map(|operations| Patch { object: object.id(), operations }))
}
