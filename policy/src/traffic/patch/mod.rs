//! The JSON Patches that carry out a split.

mod alb;
mod backends;
mod gateway;
mod nginx;
mod operations;

use self::backends::{Backends, PastExperiments};
use self::operations::Operations;
use super::needs::target;
use super::split::Split;
use crate::api::traffic::{Patch, Routing};
use crate::api::validate::Target;
use crate::collect::Collect;
use crate::model::rollout::{Canary, Rollout};
use crate::model::{Kind, Namespace, Object};
use crate::routers::gateway::{PLUGIN_NAME, Plugin};
use crate::routers::nginx::Nginx;
use crate::routers::{self, Router};

/// A named object that holds weights.
struct Holder<'a> {
    /// `None` for a route of the Gateway API.
    router: Option<Router>,
    kind: Kind<'a>,
    namespace: Namespace<'a>,
    name: String,
}

impl Holder<'_> {
    fn is(&self, object: Object) -> bool {
        object.is_named(self.kind, self.namespace, &self.name)
    }
}

/// The objects that [`routing`] may patch.
pub(super) fn targets(canary: Canary) -> Vec<Target> {
    let named =
        holders(canary).into_iter().map(|holder| target(holder.kind, holder.namespace, Some(&holder.name)));
    let selected = Plugin::of(canary)
        .into_iter()
        .flat_map(|plugin| plugin.selectors().map(move |(kind, _)| target(kind, plugin.namespace(), None)));
    named.chain(selected).collect()
}

pub(super) fn routing<'a>(rollout: Rollout<'a>, related: &[Object<'a>], split: &Split) -> Routing {
    let Some(canary) = rollout.canary().filter(|canary| canary.traffic_routing().is_some()) else {
        return Routing {
            patches: Vec::new(),
            skipped: vec!["there is no `trafficRouting`, so no route has weights".into()],
        };
    };
    let holders = holders(canary);
    let mut routing = Routing { patches: Vec::new(), skipped: unsupported(canary) };
    for &object in related {
        let routers: Vec<_> =
            holders.iter().filter(|holder| holder.is(object)).filter_map(|holder| holder.router).collect();
        let mut operations = Operations::default();
        let outcome = match gateway::owned_rules(canary, object) {
            Some(rules) => weigh(canary, rules, object, split, &mut operations),
            None if routers.is_empty() => continue,
            None if routers.contains(&Router::Nginx) => nginx::patch(canary, object, split, &mut operations),
            None if routers.contains(&Router::Alb) => alb::patch(canary, object, split, &mut operations),
            None => weigh(canary, backends::owned(canary, object), object, split, &mut operations),
        };
        match outcome {
            Ok(()) => routing.patches.push(Patch { object: object.id(), operations: operations.into_json() }),
            Err(cause) => routing.skipped.push(format!("{object} was not patched: {cause}")),
        }
    }
    // A TraefikService is sought in two groups, and either will do.
    let given = holders.iter().filter(|holder| related.iter().any(|object| holder.is(*object)));
    let given = given.map(|holder| (holder.kind.name, &*holder.name)).into_set();
    let missing = holders.iter().filter(|holder| !given.contains(&(holder.kind.name, &holder.name)));
    routing
        .skipped
        .extend(missing.map(|holder| format!("{} `{}` was not found", holder.kind.name, holder.name)));
    routing.skipped.dedup();
    routing
}

/// Patches every owned route of an object or none, so that its routes never disagree.
fn weigh(
    canary: Canary,
    routes: Vec<Backends>,
    object: Object,
    split: &Split,
    operations: &mut Operations,
) -> Result<(), String> {
    if routes.is_empty() {
        return Err("none of its routes is the Rollout's".to_owned());
    }
    let most =
        if object.kind().group == crate::routers::gateway::GROUP { gateway::MOST_WEIGHT } else { u32::MAX };
    let split = split.within(most);
    let past = PastExperiments::of(canary);
    routes.iter().try_for_each(|route| route.patch(&split, &past, operations))
}

fn holders(canary: Canary<'_>) -> Vec<Holder<'_>> {
    let built_in = routers::routing_objects(canary).into_iter();
    let built_in =
        built_in.filter(|(router, named)| is_supported(*router) && named.kind != Kind::DESTINATION_RULE);
    let built_in = built_in.map(|(router, named)| {
        let copy = Nginx::of(canary).filter(|_| router == Router::Nginx);
        let name = copy.map_or_else(|| named.name.to_owned(), |nginx| nginx.canary_ingress_name(named.name));
        Holder { router: Some(router), kind: named.kind, namespace: named.namespace, name }
    });
    let of_plugin = Plugin::of(canary).into_iter().flat_map(|plugin| {
        let routes = plugin.named_routes().into_iter();
        routes.map(move |route| Holder {
            router: None,
            kind: route.kind,
            namespace: plugin.namespace(),
            name: route.name.into(),
        })
    });
    built_in.chain(of_plugin).collect()
}

fn is_supported(router: Router) -> bool {
    !matches!(router, Router::Ambassador | Router::AppMesh)
}

fn unsupported(canary: Canary) -> Vec<String> {
    let routers =
        Router::used_by(canary).filter(|router| !is_supported(*router)).map(|router| router.to_string());
    let plugins = canary.0.at("trafficRouting.plugins").fields().filter(|(name, _)| *name != PLUGIN_NAME);
    let names = routers.chain(plugins.map(|(name, _)| format!("the plugin `{name}`")));
    names.map(|name| format!("there are no patches for {name}")).collect()
}
