//! The weight that was asked for, and the weights that are on the routes.

use crate::api::progress::Phase;
use crate::api::validate::Target;
use crate::model::flagger::FlaggerCanary;
use crate::model::rollout::Canary;
use crate::model::{Kind, Node, Object};
use crate::progress::fields::count;
use crate::progress::release::rollout::weight_after;
use crate::progress::standing::Standing;
use crate::routers::{self, CanaryShare, InUse, PatchTarget, nginx};
use crate::traffic::needs::target;

/// More routes than this fill the screen. Those that differ come first.
const MOST_ROUTES: usize = 4;

#[derive(Default)]
pub(super) struct Traffic {
    pub lines: Vec<String>,
    /// Whether a route, or the controller's record, lacks the weight that it should have.
    pub is_wrong: bool,
}

/// The objects that hold a workload's weights.
pub fn targets(workload: Object) -> Vec<Target> {
    let routers = Canary::of(workload).map(routers::used_by).unwrap_or_default();
    let named =
        routers.iter().flat_map(holders).chain(FlaggerCanary::of(workload).into_iter().flat_map(made_by));
    let selected = routers.iter().flat_map(|router| router.selected_kinds());
    let named = named.map(|it| target(it.kind, it.namespace, Some(&it.name)));
    named.chain(selected.map(|(kind, namespace)| target(kind, namespace, None))).collect()
}

impl Traffic {
    pub fn of<'a>(standing: &Standing<'a>, related: &[Object<'a>]) -> Self {
        let workload = standing.release.workload;
        match (Canary::of(workload), FlaggerCanary::of(workload)) {
            (Some(canary), _) if canary.traffic_routing().is_some() => {
                Self::of_rollout(standing, canary, related)
            }
            (_, Some(canary)) => Self::of_flagger(standing, canary, related),
            _ => Self::default(),
        }
    }

    fn of_rollout<'a>(standing: &Standing<'a>, canary: Canary<'a>, related: &[Object<'a>]) -> Self {
        let (release, total) = (standing.release, canary.max_traffic_weight());
        let step = release.step_index().unwrap_or(0) as usize;
        let asked = match () {
            () if release.is_aborted || release.is_promoted => 0,
            () if step >= canary.steps().count() => total,
            () => weight_after(canary, step + 1).unwrap_or(0).into(),
        };
        let recorded = release.workload.at("status.canary.weights.canary");
        let given = recorded.present().map(|recorded| i64::from(count(recorded.get("weight"))));
        let mut heading = format!("asked for {} on the canary", percent(asked, total));
        heading.extend(given.map(|given| format!(", and the controller last set {}", percent(given, total))));
        if release.workload.at("status.canary.weights.verified").bool() == Some(false) {
            heading += ", which the load balancer has not confirmed";
        }
        let mut shares = Vec::new();
        for router in routers::used_by(canary) {
            let holders = holders(&router);
            let is_its =
                |it: &&Object<'a>| holders.iter().any(|holder| holder.is(**it)) || router.selects(**it);
            shares.extend(related.iter().filter(is_its).flat_map(|object| router.canary_shares(*object)));
        }
        let traffic = Self::compare(standing, heading, &shares, given.map(|given| (given, total)));
        Self { is_wrong: traffic.is_wrong || release.missed_weight.is_some(), ..traffic }
    }

    fn of_flagger(standing: &Standing, canary: FlaggerCanary, related: &[Object]) -> Self {
        let (holders, weight) = (made_by(canary), i64::from(count(canary.0.at("status.canaryWeight"))));
        let objects = related.iter().filter(|object| holders.iter().any(|holder| holder.is(**object)));
        let shares: Vec<_> = objects.flat_map(|object| flagger_shares(*object)).collect();
        if shares.is_empty() && weight == 0 {
            return Self::default();
        }
        // With iterations, Flagger routes by a match or switches all at once, and records no weight.
        let recorded = (!canary.has_iterations()).then_some((weight, 100));
        Self::compare(standing, format!("Flagger last set {weight}% on the canary"), &shares, recorded)
    }

    fn compare(
        standing: &Standing,
        heading: String,
        shares: &[CanaryShare],
        set: Option<(i64, i64)>,
    ) -> Self {
        // A router with a smaller range than the Rollout's rounds.
        let differs = |share: &&CanaryShare| {
            set.is_some_and(|(weight, total)| {
                (fraction(share.weight, share.total) - fraction(weight, total)).abs() > 0.002
            })
        };
        let is_wrong = shares.iter().any(|share| differs(&share));
        if standing.phase == Phase::Complete && !is_wrong {
            return Self::default();
        }
        let in_order = shares.iter().filter(differs).chain(shares.iter().filter(|share| !differs(share)));
        let mut lines = vec![heading];
        lines.extend(in_order.take(MOST_ROUTES).map(|share| {
            let remark = if differs(&share) { ", which is not what the controller set" } else { "" };
            format!("{} gives the canary {}{remark}", share.place, percent(share.weight, share.total))
        }));
        lines.extend(shares.is_empty().then(|| "no route with its weights was read".to_owned()));
        Self { lines, is_wrong }
    }
}

fn holders<'a>(router: &InUse<'a>) -> Vec<PatchTarget<'a>> {
    router.patch_targets().unwrap_or_default()
}

/// Flagger names its route after the Service, and its canary Ingress after the stable one.
fn made_by(canary: FlaggerCanary<'_>) -> Vec<PatchTarget<'_>> {
    let named =
        |kind, name| PatchTarget { kind, namespace: canary.0.namespace(), name, field: canary.0.spec() };
    let apex = canary.apex_name().text().into_iter();
    let routes = apex.flat_map(|name| {
        [Kind::VIRTUAL_SERVICE, Kind::HTTP_ROUTE, Kind::TRAFFIC_SPLIT]
            .map(|kind| named(kind, name.to_owned()))
    });
    let ingress = canary.0.at("spec.ingressRef.name").text();
    routes.chain(ingress.map(|name| named(Kind::INGRESS, format!("{name}-canary")))).collect()
}

fn flagger_shares(object: Object) -> Vec<CanaryShare> {
    let in_lists = |routes: Node, list, name| -> Vec<_> {
        let share = |route: Node| {
            let backends = route.get(list).items();
            let weight = |backend: Node| i64::from(count(backend.get("weight")));
            let is_canary =
                |backend: &Node| backend.at(name).str().is_some_and(|name| name.ends_with("-canary"));
            let canary = backends.clone().find(is_canary)?;
            Some(CanaryShare {
                place: object.to_string(),
                weight: weight(canary),
                total: backends.map(weight).sum(),
            })
        };
        routes.items().chain([routes]).filter_map(share).take(1).collect()
    };
    match object.kind() {
        Kind::VIRTUAL_SERVICE => in_lists(object.at("spec.http"), "route", "destination.host"),
        Kind::HTTP_ROUTE => in_lists(object.at("spec.rules"), "backendRefs", "name"),
        Kind::TRAFFIC_SPLIT => in_lists(object.spec(), "backends", "service"),
        _ => Vec::from_iter(nginx::canary_share(object)),
    }
}

fn fraction(weight: i64, total: i64) -> f64 {
    weight as f64 / total.max(1) as f64
}

fn percent(weight: i64, total: i64) -> String {
    format!("{}%", (fraction(weight, total) * 100_000.0).round() / 1000.0)
}
