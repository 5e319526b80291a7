//! What follows when the Services, routes and network policies in front of a release's pods change.

use std::collections::{BTreeMap, BTreeSet};

use super::cause::Effect;
use super::review::{Review, Versions};
use crate::model::flagger::FlaggerCanary;
use crate::model::rollout::{Canary, POD_HASH_LABEL, Rollout};
use crate::model::running::{is_under_way, stable_template};
use crate::model::selector::{selects, service_selects};
use crate::model::{Given, Kind, Node, Object};
use crate::routers::gateway::{self, Plugin};
use crate::routers::{self, Entrance, Host, Role, Written};
use crate::transition::FieldEdit;

/// Parts of the annotations that deployers and controllers keep for themselves.
const BOOKKEEPING: &[&str] =
    &["argoproj.io", "checksum", "config.kubernetes.io", "fluxcd.io", "helm.sh", "kubectl.kubernetes.io"];

pub(super) fn compare(review: &mut Review) {
    let labels =
        stable_template(review.before.subject(), review.before).map(|pods| pods.at("metadata.labels"));
    let names = services(review, labels);
    routes(review, &names);
    for versions in review.all(Kind::NETWORK_POLICY) {
        let covers =
            |policy: Object| labels.is_some_and(|labels| selects(policy.at("spec.podSelector"), labels));
        if versions.each().any(covers) {
            review.compare_spec(versions, Effect::Direct);
        }
    }
}

/// Compares the Services of the pods with `labels`, and returns the names by which routes reach the pods.
fn services<'a>(review: &mut Review<'a>, labels: Option<Node<'a>>) -> BTreeSet<&'a str> {
    let releases = [review.before.subject(), review.release];
    let rollouts = releases.into_iter().filter_map(Rollout::of);
    let apex = FlaggerCanary::of(review.release).and_then(|canary| canary.apex_name().text());
    let mut names = BTreeSet::from_iter(apex);
    names.extend(rollouts.flat_map(Rollout::managed_services).filter_map(Node::text));

    for versions in review.all(Kind::SERVICE) {
        let Some(name) = versions.each().next().map(Object::name) else { continue };
        // Flagger overwrites its own three Services.
        if apex
            .and_then(|apex| name.strip_prefix(apex))
            .is_some_and(|rest| ["", "-primary", "-canary"].contains(&rest))
        {
            continue;
        }
        let is_managed = names.contains(name);
        let serves = |service| {
            labels.is_some_and(|labels| {
                service_selects(service, labels) || apex.is_some() && selects_primary(service, labels)
            })
        };
        if !is_managed && !versions.each().any(serves) {
            continue;
        }
        names.insert(name);
        let is_idle = !is_under_way(releases[0])
            && releases.into_iter().any(|release| Rollout(release).previews_with(name));
        let effect =
            if is_idle || is_managed && versions.old.is_none() { Effect::Settings } else { Effect::Direct };
        let hash = |service: Object<'a>| {
            Vec::from_iter(versions.was_live().then(|| service.at("spec.selector").get(POD_HASH_LABEL)))
        };
        review.compare(versions, effect, &hash, bears_on_traffic);
    }
    names.extend(
        releases
            .iter()
            .filter_map(|release| release.at("spec.strategy.canary.trafficRouting.alb.rootService").text()),
    );
    names
}

/// Flagger's primary has the target's labels, with `-primary` after the one that it selects by.
fn selects_primary(service: Object, labels: Node) -> bool {
    let mut selector = service.at("spec.selector").fields().peekable();
    let matches = |(key, wanted): (&str, Node)| {
        let (label, wanted) = (labels.find(key).and_then(Node::str), wanted.str().unwrap_or_default());
        label == Some(wanted.strip_suffix("-primary").unwrap_or(wanted))
    };
    selector.peek().is_some() && selector.all(matches)
}

fn routes<'a>(review: &mut Review<'a>, names: &BTreeSet<&'a str>) {
    let mut found = BTreeMap::new();
    let mut add = |versions: Versions<'a>| {
        if let Some(object) = versions.each().next() {
            found.insert((object.kind().name, object.name(), object.namespace().0), versions);
        }
    };
    for given in [review.before, review.after] {
        for router in Canary::of(given.subject()).map(routers::used_by).unwrap_or_default() {
            for (_, object) in router.given_objects(given) {
                add(review.versions_of(object));
                router
                    .route_holder(object, given)
                    .into_iter()
                    .for_each(|holder| add(review.versions_of(holder)));
            }
        }
    }
    let is_ours = |field: Node| Host::first_label(field).is_some_and(|name| names.contains(name));
    for kind in Entrance::kinds().chain([Kind::DESTINATION_RULE]) {
        let leads_here = |versions: &Versions<'a>| versions.each().flat_map(backends).any(is_ours);
        review.all(kind).into_iter().filter(leads_here).for_each(&mut add);
    }

    let (before, after) = (review.before, review.after);
    for versions in found.into_values() {
        let is_shared = versions.each().flat_map(backends).any(is_ours);
        let left_out = |version: Object<'a>| {
            let mut fields = if is_shared { routes_of_others(version, &is_ours) } else { Vec::new() };
            if versions.was_live() {
                let is_old = versions.old.is_some_and(|old| old.root().is(version.root()));
                fields.extend(written_by_controller(version, if is_old { before } else { after }, names));
            }
            fields
        };
        review.compare(versions, Effect::Direct, &left_out, bears_on_traffic);
    }
}

/// The fields that name the Services that an object routes to.
fn backends(object: Object<'_>) -> Vec<Node<'_>> {
    if object.is(Kind::DESTINATION_RULE) { vec![object.at("spec.host")] } else { Entrance::fields(object) }
}

/// The routes of a shared object that lead to none of the release's Services.
fn routes_of_others<'a>(object: Object<'a>, is_ours: &dyn Fn(Node) -> bool) -> Vec<Node<'a>> {
    let ours =
        Vec::from_iter(backends(object).into_iter().filter(|field| is_ours(*field)).map(Node::pointer));
    let is_foreign = |route: &Node| {
        let start = route.pointer() + "/";
        !ours.iter().any(|pointer| pointer.starts_with(&start))
    };
    let lists: &[&str] = if object.is(Kind::VIRTUAL_SERVICE) { &["http", "tls", "tcp"] } else { &["rules"] };
    let routes = lists.iter().flat_map(|list| object.spec().get(list).items());
    let paths =
        routes.clone().filter(|rule| !is_foreign(rule)).flat_map(|rule| rule.at("http.paths").items());
    let mut foreign = Vec::from_iter(routes.chain(paths).filter(is_foreign));

    if object.is(Kind::INGRESS) {
        let own_rules = object.at("spec.rules").items().filter(|rule| !is_foreign(rule));
        let hosts = Vec::from_iter(own_rules.filter_map(|rule| rule.get("host").text()));
        let is_elsewhere = |certificate: &Node| {
            let mut names = certificate.get("hosts").items().filter_map(Node::text).peekable();
            names.peek().is_some() && names.all(|name| !name.starts_with('*') && !hosts.contains(&name))
        };
        foreign.extend(object.at("spec.tls").items().filter(is_elsewhere));
    }
    foreign
}

/// The weights, hashes, routes and backends in `object` that the Rollout of `given` writes.
fn written_by_controller<'a>(object: Object<'a>, given: &Given<'a>, names: &BTreeSet<&str>) -> Vec<Node<'a>> {
    let Some(canary) = Canary::of(given.subject()) else { return Vec::new() };
    let mut fields = Vec::new();
    for router in routers::used_by(canary) {
        let writes =
            router.writes(given).into_iter().filter(|write| !matches!(write.what, Written::Route(_)));
        fields.extend(
            writes.flat_map(|write| write.fields).filter(|field| field.object().root().is(object.root())),
        );
        let backends = router.owned_routes(object).into_iter().flat_map(|route| route.backends);
        fields
            .extend(backends.filter(|backend| backend.role == Role::Experiment).map(|backend| backend.node));
    }

    let managed = Vec::from_iter(routers::managed_routes(canary).filter_map(Node::text));
    let is_managed = |name: Node| name.text().is_some_and(|name| managed.contains(&name));
    fields.extend(object.at("spec.http").items().filter(|route| is_managed(route.get("name"))));
    if let Some((plugin, route)) = Plugin::of(canary).zip(gateway::Route::of(object)) {
        fields.extend(route.rules().filter(|rule| plugin.takes_for_header_route(*rule)).map(|rule| rule.0));
    }
    let rule = canary.0.at("trafficRouting.istio.destinationRule");
    let is_side = |name: Node| {
        ["stableSubsetName", "canarySubsetName"].iter().any(|key| rule.get(key).text() == name.text())
    };
    let is_of_experiment =
        |subset: &Node| subset.get("labels").get(POD_HASH_LABEL).exists() && !is_side(subset.get("name"));
    fields.extend(object.at("spec.subsets").items().filter(is_of_experiment));
    if canary.router("alb").is_some() {
        let is_action = |key: &str| key.split_once("/actions.").is_some_and(|(_, name)| names.contains(name));
        fields.extend(
            object
                .at("metadata.annotations")
                .fields()
                .filter(|(key, _)| is_action(key))
                .map(|(_, action)| action),
        );
    }
    fields
}

/// Annotations configure load balancers and ingress controllers. Labels route nothing.
fn bears_on_traffic(edit: &FieldEdit) -> bool {
    let is_setting =
        |key: &str| key.contains(['/', '~']) && !BOOKKEEPING.iter().any(|part| key.contains(part));
    match edit.path.strip_prefix("/metadata/annotations") {
        Some("") => {
            let maps = [&edit.old, &edit.new].into_iter().flatten().filter_map(|map| map.as_object());
            maps.flat_map(|map| map.keys()).any(|key| is_setting(key))
        }
        Some(rest) => rest.strip_prefix('/').is_some_and(is_setting),
        None => edit.is_within("/spec"),
    }
}
