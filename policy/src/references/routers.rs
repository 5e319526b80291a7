//! What the rules about Argo Rollouts' built-in routers need.

use std::collections::BTreeSet;

use super::{Need, Needs};
use crate::collect::Collect;
use crate::model::rollout::Canary;
use crate::model::{Kind, Namespace, Node, Object};
use crate::routers::ingress::Ingress;
use crate::routers::istio::Protocol;
use crate::routers::{self, Host, Named, Router, alb, ambassador, apisix, appmesh, smi};

pub(super) fn collect<'a>(subject: Object<'a>, needs: &mut Needs<'a>) {
    if let Some(canary) = Canary::of(subject) {
        return rollout(canary, needs);
    }
    // Routing objects name their Services, so that a Rollout finds those that it does not name.
    let namespace = subject.namespace();
    match subject.kind() {
        Kind::INGRESS => {
            let ingress = Ingress(subject);
            services(ingress.services().filter_map(Node::text).into_set(), namespace, needs);
            // The name of an ALB action means nothing outside its Ingress, so two Rollouts may share one.
            if ingress.backends().any(|backend| backend.port().text() == Some(alb::USE_ANNOTATION)) {
                needs.referring_to(Kind::ROLLOUT, namespace, (Kind::INGRESS, namespace, subject.name()));
            }
        }
        Kind::TRAFFIC_SPLIT => {
            services(subject.at("spec.service").text().into_iter().into_set(), namespace, needs)
        }
        ambassador::MAPPING => {
            services(ambassador::service_name(subject).into_iter().into_set(), namespace, needs)
        }
        Kind::VIRTUAL_SERVICE => {
            let routes =
                Protocol::ALL.into_iter().flat_map(|protocol| subject.spec().get(protocol.key()).items());
            let destinations = routes.flat_map(|route| route.get("route").items());
            let mut seen = BTreeSet::new();
            for host in destinations.map(|item| item.at("destination.host")) {
                if let Some((name, namespace)) = Host::of(host).service()
                    && host.text().is_some_and(|text| seen.insert(text))
                {
                    needs.named(Kind::SERVICE, namespace, name);
                }
            }
        }
        Kind::DESTINATION_RULE => {
            let Some((name, namespace)) = Host::of(subject.at("spec.host")).service() else { return };
            needs.named(Kind::SERVICE, namespace, name);
            needs.referring_to(Kind::VIRTUAL_SERVICE, Namespace::ANY, (Kind::SERVICE, namespace, name));
        }
        appmesh::VIRTUAL_SERVICE => {
            if let Some(router) = appmesh::virtual_router(subject) {
                want(router, needs).required_by(router.field);
            }
        }
        _ => {}
    }
}

fn rollout<'a>(canary: Canary<'a>, needs: &mut Needs<'a>) {
    let namespace = canary.0.object().namespace();
    for (router, named) in routers::routing_objects(canary) {
        let need = want(named, needs);
        // The controller makes the TrafficSplit itself.
        if router != Router::Smi {
            need.required_by(named.field);
        }
        if matches!(named.kind, Kind::DESTINATION_RULE | appmesh::VIRTUAL_SERVICE) {
            need.follow();
        }
        if let Some(written) = named.field.text().filter(|written| *written != named.name) {
            // The hosts may be aliases in that namespace, or the dots may be part of the name.
            need.follow();
            needs.named(named.kind, namespace, written);
            // A DestinationRule beside it would be in the wrong place.
            if let Some(rule) = canary.0.at("trafficRouting.istio.destinationRule.name").text() {
                needs.named(Kind::DESTINATION_RULE, named.namespace, rule);
            }
        }
    }
    if canary.traffic_routing().is_none() {
        for kind in [Kind::INGRESS, Kind::VIRTUAL_SERVICE, Kind::HTTP_ROUTE, Kind::GRPC_ROUTE] {
            users_of(canary.0.get("stableService"), kind, needs).map(Need::follow);
        }
    }
    for router in Router::used_by(canary) {
        neighbours(canary, router, needs);
    }
}

/// Objects that bear on a router although the Rollout does not name them as its routing objects.
fn neighbours<'a>(canary: Canary<'a>, router: Router, needs: &mut Needs<'a>) -> Option<()> {
    let (settings, services) = (router.settings(canary)?, router.services(canary));
    match router {
        Router::Istio => {
            users_of(services.canary, Kind::VIRTUAL_SERVICE, needs)?.target.namespace = Namespace::ANY;
        }
        Router::Nginx => {
            users_of(services.stable, Kind::INGRESS, needs);
            users_of(services.canary, Kind::INGRESS, needs);
        }
        Router::Alb => {
            users_of(alb::Alb(settings).action(), Kind::INGRESS, needs)?.follow();
        }
        Router::Smi => {
            users_of(smi::root_service(settings), Kind::TRAFFIC_SPLIT, needs);
            let root = Named::by(Kind::SERVICE, settings.get("rootService"))?;
            want(root, needs).required_by(root.field);
        }
        Router::Ambassador => {
            users_of(services.canary, ambassador::MAPPING, needs);
        }
        Router::Apisix => {
            for route in routers::managed_routes(canary).filter_map(|name| Named::by(apisix::ROUTE, name)) {
                want(route, needs);
            }
        }
        Router::AppMesh => {
            for (_, field) in appmesh::virtual_nodes(settings).named() {
                want(Named::by(appmesh::VIRTUAL_NODE, field)?, needs).required_by(field);
            }
        }
        Router::Traefik => {}
    }
    Some(())
}

fn want<'n, 'a>(named: Named<'a>, needs: &'n mut Needs<'a>) -> &'n mut Need<'a> {
    needs.named(named.kind, named.namespace, named.name)
}

fn services<'a>(names: BTreeSet<&'a str>, namespace: Namespace<'a>, needs: &mut Needs<'a>) {
    for name in names {
        needs.named(Kind::SERVICE, namespace, name);
    }
}

/// The objects of `kind` that route to the Service that `service` names.
fn users_of<'n, 'a>(service: Node<'a>, kind: Kind<'a>, needs: &'n mut Needs<'a>) -> Option<&'n mut Need<'a>> {
    let namespace = service.object().namespace();
    Some(needs.referring_to(kind, namespace, (Kind::SERVICE, namespace, service.text()?)))
}
