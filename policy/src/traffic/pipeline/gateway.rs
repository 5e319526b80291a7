//! Divides a Service's traffic in the HTTPRoutes and GRPCRoutes that lead to it.

use serde_json::{Value, json};

use super::actions::{Actions, Turn};
use super::inventory::{Inventory, Shelves, applicable, is_ours, set};
use super::options::Options;
use super::variant::{Maker, Variant, WORKLOAD_LABEL};
use crate::api::InvalidInput;
use crate::model::{Kind, Object};
use crate::routers::gateway::{Backend, Route, RouteRule};

/// The Services to divide, and how.
pub(super) struct Division<'d, 'a> {
    pub services: &'d Shelves<'a>,
    pub variants: &'d [Variant],
    pub options: &'d Options<'d>,
}

pub(super) fn has_route<'a>(service: Object<'a>, inventory: &Inventory<'a>) -> bool {
    let routes = inventory.routes_by_backend.get(service.name()).iter().copied().map(Route);
    routes.flat_map(Route::backends).any(|backend| leads_to(backend, service))
}

/// Routes for a Service that has none, attached to the Service itself as a mesh expects.
pub(super) fn add_mesh_routes(
    root: Object,
    maker: &Maker,
    division: &Division,
    actions: &mut Actions,
) -> Result<(), InvalidInput> {
    let ports: Vec<_> = root.at("spec.ports").items().filter_map(|port| port.get("port").int()).collect();
    for port in &ports {
        let name = Variant::Canary.of(root.name());
        let name = if ports.len() == 1 { name } else { format!("{name}-{port}") };
        let parent = json!({"group": "", "kind": "Service", "name": root.name(), "port": port});
        let backends = division.divide(&json!({"name": root.name(), "port": port}), root.name(), 1);
        let spec = json!({"parentRefs": [parent], "rules": [{"backendRefs": backends}]});
        actions.apply(Turn::Routes, &maker.object(Kind::HTTP_ROUTE, "v1", &name, spec)?, division.reason());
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
    for route in &inventory.routes {
        if actions.applies(route.0) {
            continue;
        }
        let (mut value, mut changed) = (applicable(route.0), false);
        for (index, rule) in route.rules().enumerate() {
            let Some(backends) = rewrite_rule(rule, inventory, division)? else { continue };
            if let Some(list) = value.pointer_mut(&format!("/spec/rules/{index}/backendRefs")) {
                (*list, changed) = (backends.into(), true);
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
    backend: Backend<'a>,
    name: &'a str,
    weight: i64,
}

/// The new backends of a rule; `None` if the rule has nothing to do with the workloads.
fn rewrite_rule(
    rule: RouteRule,
    inventory: &Inventory,
    division: Option<&Division>,
) -> Result<Option<Vec<Value>>, InvalidInput> {
    let mut wholes: Vec<Whole> = Vec::new();
    let mut had_variants = false;
    for backend in rule.backends() {
        let weight = backend.weight().clamp(0, Backend::MAX_WEIGHT);
        let root = root_of(backend, inventory);
        had_variants |= root.is_some();
        let same_port = |whole: &Whole| whole.backend.0.get("port").int() == backend.0.get("port").int();
        match root.and_then(|root| wholes.iter_mut().rfind(|whole| whole.name == root && same_port(whole))) {
            Some(whole) => whole.weight += weight,
            None => wholes.push(Whole { backend, name: root.or(backend.name()).unwrap_or_default(), weight }),
        }
    }
    let dividing = |whole: &Whole| {
        division.filter(|division| {
            division
                .services
                .get(whole.name)
                .iter()
                .any(|service| is_service(whole.backend, whole.name, *service))
        })
    };
    if !had_variants && wholes.iter().all(|whole| dividing(whole).is_none()) {
        return Ok(None);
    }
    // Weights are relative, so all can be multiplied until whole percentages of them exist.
    let factor =
        if wholes.iter().any(|whole| dividing(whole).is_some() && whole.weight % 100 != 0) { 100 } else { 1 };
    let mut backends = Vec::new();
    for whole in &wholes {
        let (weight, written) = (whole.weight * factor, whole.backend.0.to_value());
        if weight > Backend::MAX_WEIGHT {
            let message = "the weights of this rule are too large to divide: keep them at or below 10000";
            return Err(InvalidInput::at(whole.backend.0.get("weight"), message));
        }
        match dividing(whole) {
            Some(division) => backends.extend(division.divide(&written, whole.name, weight / 100)),
            None => backends.push(weighted(&written, whole.name, weight)),
        }
    }
    Ok(Some(backends))
}

impl Division<'_, '_> {
    /// A backend and its variants, where `unit` is the weight of one percent.
    fn divide(&self, backend: &Value, name: &str, unit: i64) -> Vec<Value> {
        let part = |name: &str, percentage: u32| weighted(backend, name, unit * i64::from(percentage));
        let variants = self.variants.iter().map(|variant| part(&variant.of(name), self.options.percentage));
        [part(name, self.options.stable_percentage())].into_iter().chain(variants).collect()
    }

    fn reason(&self) -> String {
        format!("sends {}% to the canary", self.options.percentage)
    }
}

fn weighted(backend: &Value, name: &str, weight: i64) -> Value {
    let mut copy = backend.clone();
    set(&mut copy, &["name"], name);
    set(&mut copy, &["weight"], weight);
    copy
}

/// If a backend is a Service that an earlier phase added for these workloads, the Service that it copies.
fn root_of<'a>(backend: Backend<'a>, inventory: &Inventory) -> Option<&'a str> {
    let name = backend.name().filter(|_| backend.kind() == Kind::SERVICE)?;
    let service =
        inventory.find_live(Kind::SERVICE, backend.namespace(), name).filter(|service| is_ours(*service))?;
    let is_served = |manifest: &&Object| {
        manifest.is(Kind::DEPLOYMENT) && service.namespace().may_be(inventory.namespace_of(**manifest))
    };
    inventory.manifests_by_name.get(service.label(WORKLOAD_LABEL).str()?).iter().find(is_served)?;
    Variant::ALL.iter().find_map(|variant| name.strip_suffix(&variant.of("")))
}

fn leads_to(backend: Backend, service: Object) -> bool {
    is_service(backend, backend.name().unwrap_or_default(), service)
}

/// A route in another namespace would need a ReferenceGrant for each variant, so it is left alone.
fn is_service(backend: Backend, name: &str, service: Object) -> bool {
    service.is_named(backend.kind(), backend.namespace(), name)
        && backend.0.object().namespace().may_be(service.namespace())
}
