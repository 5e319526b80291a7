//! Divides a Service's traffic in the HTTPRoutes, GRPCRoutes or VirtualServices that lead to it.

use serde_json::{Value, json};

use super::actions::{Actions, Turn};
use super::inventory::{Inventory, Shelves, applicable, is_ours};
use super::legs::{self, Leg, weighted};
use super::options::{Options, Router};
use super::variant::{Maker, Variant, WORKLOAD_LABEL};
use crate::api::InvalidInput;
use crate::model::{Kind, Object};
use crate::routers::gateway::Backend;

/// The Services to divide, and how.
pub(super) struct Division<'d, 'a> {
    pub services: &'d Shelves<'a>,
    pub variants: &'d [Variant],
    pub options: &'d Options<'d>,
}

pub(super) fn has_route<'a>(service: Object<'a>, router: Router, inventory: &Inventory<'a>) -> bool {
    let mut routes = inventory.routes_by_backend.get(service.name()).iter();
    routes.any(|route| Router::of(*route) == router && route.namespace().may_be(service.namespace()))
}

/// Routes for a Service that has none, attached to the Service itself as a mesh expects.
pub(super) fn add_mesh_routes(
    root: Object,
    maker: &Maker,
    division: &Division,
    actions: &mut Actions,
) -> Result<(), InvalidInput> {
    let name = Variant::Canary.of(root.name());
    let mut add = |kind, version, name: &str, spec| {
        actions.apply(Turn::Routes, &maker.object(kind, version, name, spec)?, division.reason());
        Ok::<_, InvalidInput>(())
    };
    if division.options.router == Router::Istio {
        let route = division.divide(&json!({"destination": {"host": root.name()}}), root.name(), 1);
        let spec = json!({"hosts": [root.name()], "http": [{"route": route}]});
        // Every Istio in use serves this version.
        add(Kind::VIRTUAL_SERVICE, "v1beta1", &name, spec)?;
    } else {
        let ports: Vec<_> = root.at("spec.ports").items().filter_map(|port| port.get("port").int()).collect();
        for port in &ports {
            let name = if ports.len() == 1 { name.clone() } else { format!("{name}-{port}") };
            let parent = json!({"group": "", "kind": "Service", "name": root.name(), "port": port});
            let backends = division.divide(&json!({"name": root.name(), "port": port}), root.name(), 1);
            let spec = json!({"parentRefs": [parent], "rules": [{"backendRefs": backends}]});
            add(Kind::HTTP_ROUTE, "v1", &name, spec)?;
        }
    }
    actions
        .note(format!("no route leads to {root}, so one is attached to it, which only a service mesh obeys"));
    Ok(())
}

/// Takes the variants of earlier phases out of the user's routes, and puts those of `division` in.
pub(super) fn rewrite_routes(
    inventory: &Inventory,
    division: Option<&Division>,
    actions: &mut Actions,
) -> Result<(), InvalidInput> {
    for &route in &inventory.routes {
        if actions.applies(route) {
            continue;
        }
        let division = division.filter(|division| division.options.router == Router::of(route));
        let (mut value, mut changed) = (applicable(route), false);
        for (pointer, legs) in legs::lists(route) {
            let Some(legs) = rewrite_list(&legs, inventory, division)? else { continue };
            if let Some(list) = value.pointer_mut(&pointer) {
                (*list, changed) = (legs.into(), true);
            }
        }
        if changed {
            let reason = division.map_or("sends all traffic to stable".to_owned(), Division::reason);
            actions.apply(Turn::Routes, &value, reason);
        }
    }
    Ok(())
}

/// One of the user's backends, with the weight of its variants given back to it.
struct Whole<'a> {
    leg: Leg<'a>,
    service: Option<&'a str>,
    weight: i64,
}

/// The new backends of a list; `None` if it has nothing to do with the workloads.
fn rewrite_list(
    legs: &[Leg],
    inventory: &Inventory,
    division: Option<&Division>,
) -> Result<Option<Vec<Value>>, InvalidInput> {
    let mut wholes: Vec<Whole> = Vec::new();
    let mut had_variants = false;
    for &leg in legs {
        let root = root_of(leg, inventory);
        had_variants |= root.is_some();
        match root.and_then(|_| wholes.iter_mut().rfind(|it| it.service == root && it.leg.port == leg.port)) {
            Some(whole) => whole.weight += leg.weight,
            None => wholes.push(Whole { leg, service: root.or(leg.service), weight: leg.weight }),
        }
    }
    let dividing = |whole: &Whole| {
        let is_near = |service: &Object| service.namespace().may_be(whole.leg.node.object().namespace());
        division.filter(|it| whole.service.is_some_and(|name| it.services.get(name).iter().any(is_near)))
    };
    if !had_variants && wholes.iter().all(|whole| dividing(whole).is_none()) {
        return Ok(None);
    }
    // Weights are relative, so all can be multiplied until whole percentages of them exist.
    let factor =
        if wholes.iter().any(|whole| dividing(whole).is_some() && whole.weight % 100 != 0) { 100 } else { 1 };
    let mut backends = Vec::new();
    for whole in &wholes {
        let (weight, written) = (whole.weight * factor, whole.leg.node.to_value());
        if weight > Backend::MAX_WEIGHT {
            let message = "the weights of this rule are too large to divide: keep them at or below 10000";
            return Err(InvalidInput::at(whole.leg.node.get("weight"), message));
        }
        let own = weighted(&written, whole.service.filter(|_| whole.service != whole.leg.service), weight);
        match dividing(whole).zip(whole.service) {
            Some((division, service)) => backends.extend(division.divide(&own, service, weight / 100)),
            None => backends.push(own),
        }
    }
    Ok(Some(backends))
}

impl Division<'_, '_> {
    /// A backend and its variants, where `unit` is the weight of one percent.
    fn divide(&self, backend: &Value, name: &str, unit: i64) -> Vec<Value> {
        let part =
            |name: Option<&str>, percentage: u32| weighted(backend, name, unit * i64::from(percentage));
        let variants =
            self.variants.iter().map(|variant| part(Some(&variant.of(name)), self.options.percentage));
        [part(None, self.options.stable_percentage())].into_iter().chain(variants).collect()
    }

    fn reason(&self) -> String {
        format!("sends {}% to the canary", self.options.percentage)
    }
}

/// If a backend is a Service that an earlier phase added for these workloads, the Service that it copies.
fn root_of<'a>(leg: Leg<'a>, inventory: &Inventory) -> Option<&'a str> {
    let (name, namespace) = (leg.service?, leg.node.object().namespace());
    let service = inventory.find_live(Kind::SERVICE, namespace, name).filter(|service| is_ours(*service))?;
    let is_served = |manifest: &&Object| {
        manifest.is(Kind::DEPLOYMENT) && service.namespace().may_be(inventory.namespace_of(**manifest))
    };
    inventory.manifests_by_name.get(service.label(WORKLOAD_LABEL).str()?).iter().find(is_served)?;
    Variant::ALL.iter().find_map(|variant| name.strip_suffix(&variant.of("")))
}
