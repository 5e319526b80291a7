//! What Gateway API routes, and Rollouts that drive them, need.

use super::Needs;
use crate::model::rollout::Canary;
use crate::model::{Kind, Namespace, Object};
use crate::routers::gateway::{GATEWAY, Plugin, ROUTE_KINDS, Route};

pub(super) fn collect<'a>(subject: Object<'a>, needs: &mut Needs<'a>) {
    if let Some(plugin) = Canary::of(subject).and_then(Plugin::of) {
        of_plugin(plugin, needs);
    } else if let Some(route) = Route::of(subject) {
        of_route(route, needs);
    } else if subject.is(Kind::REFERENCE_GRANT) {
        for namespace in subject.at("spec.from").items().filter_map(|from| from.get("namespace").text()) {
            needs.named(Kind::NAMESPACE, Namespace::ANY, namespace);
        }
    }
}

fn of_plugin<'a>(plugin: Plugin<'a>, needs: &mut Needs<'a>) {
    let namespace = plugin.namespace();
    for route in plugin.named_routes() {
        needs.named(route.kind, namespace, route.name).required_by(route.field);
    }
    for (kind, _) in plugin.selectors() {
        needs.all(kind, namespace);
    }
    let Some((stable, canary)) = plugin.stable_and_canary() else { return };
    let home = plugin.settings.object().namespace();
    for kind in ROUTE_KINDS {
        needs.referring_to(*kind, Namespace::ANY, (Kind::SERVICE, home, canary));
    }
    if !namespace.may_be(home) {
        needs.named(Kind::SERVICE, namespace, stable);
        needs.named(Kind::SERVICE, namespace, canary);
    }
}

fn of_route<'a>(route: Route<'a>, needs: &mut Needs<'a>) {
    let backends = route.rules().flat_map(|rule| rule.backends().chain(rule.mirrors()));
    for backend in backends.filter(|backend| backend.kind() == Kind::SERVICE) {
        let Some(name) = backend.name() else { continue };
        needs.named(Kind::SERVICE, backend.namespace(), name).required_by(backend.0.get("name"));
    }
    for parent in route.parents().filter(|parent| parent.kind() == GATEWAY) {
        let Some(name) = parent.name() else { continue };
        needs.named(GATEWAY, parent.namespace(), name);
    }
    let Some(home) = route.0.namespace().0 else { return };
    needs.named(Kind::NAMESPACE, Namespace::ANY, home);
    for (backend, _) in route.backends_needing_grants() {
        // After every grant that could allow the route come those that explain a refusal.
        needs.referring_to(
            Kind::REFERENCE_GRANT,
            backend.namespace(),
            (Kind::NAMESPACE, Namespace::ANY, home),
        );
        needs.all(Kind::REFERENCE_GRANT, backend.namespace());
        needs.referring_to(
            Kind::REFERENCE_GRANT,
            route.0.namespace(),
            (Kind::NAMESPACE, Namespace::ANY, home),
        );
    }
}
