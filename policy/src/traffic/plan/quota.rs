//! Holds the peak of a release against the ResourceQuotas of its namespace.

use super::current::live_version;
use crate::api::traffic::Release;
use crate::model::quantity::Quantity;
use crate::model::running::{is_under_way, template_in, workload_of};
use crate::model::{Kind, Node, Object};
use crate::wording::counted;

/// One, in the billionths in which quantities are counted.
const ONE: i128 = 1_000_000_000;

/// A note for each limit that leaves no room for the peak.
pub(super) fn shortfalls<'a>(subject: Object<'a>, related: &[Object<'a>], release: &Release) -> Vec<String> {
    let beside = related.iter().copied().filter(|object| object.namespace().may_be(subject.namespace()));
    let quotas = Vec::from_iter(beside.clone().filter(|object| object.is(Kind::RESOURCE_QUOTA)));
    let holder = workload_of(subject).map_or(Some(subject), |(kind, name)| {
        beside.clone().find(|object| object.is(kind) && Some(object.name()) == name.text())
    });
    let pod = template_in(holder.unwrap_or(subject)).get("spec");
    let running = running_pods(subject, related, release.replicas);

    let mut notes = Vec::new();
    for (index, quota) in quotas.iter().enumerate() {
        // A manifest has the limits that will hold, and its live version what is in use.
        let mut versions = quotas.iter().filter(|other| other.name() == quota.name());
        if quotas[..index].iter().any(|earlier| earlier.name() == quota.name()) || !covers(*quota, pod) {
            continue;
        }
        let in_use = versions.find_map(|version| version.at("status.used").present());
        for (resource, hard) in quota.at("spec.hard").fields() {
            let Some((limit, each)) = amount(hard).zip(demand(pod, resource)) else { continue };
            let used = in_use.and_then(|used| amount(used.find(resource)?)).unwrap_or(0);
            let by_others = used.saturating_sub(each.saturating_mul(running)).max(0);
            let room = (limit.saturating_sub(by_others) / each).max(0);
            if room < release.peak_pods.into() {
                notes.push(format!(
                    "the peak of {} does not fit {quota}: its `{resource}` of {hard} leaves room for {room}",
                    counted(release.peak_pods, "pod"),
                ));
            }
        }
    }
    notes
}

/// The pods of this release that a live quota counts already.
fn running_pods<'a>(subject: Object<'a>, related: &[Object<'a>], replicas: u32) -> i128 {
    let live = live_version(subject, related);
    if subject.is(Kind::FLAGGER_CANARY) {
        return i128::from(replicas) * if live.is_some_and(is_under_way) { 2 } else { 1 };
    }
    let counted = live.and_then(|live| live.at("status.replicas").int().or(live.at("spec.replicas").int()));
    counted.unwrap_or(replicas.into()).into()
}

/// Whether the quota's scopes are known to take in such a pod.
fn covers(quota: Object, pod: Node) -> bool {
    let is_best_effort = ["cpu", "memory"].into_iter().all(|resource| demand(pod, resource).is_none());
    let is_in = |scope: Node| match scope.str() {
        Some("NotTerminating") => true,
        Some("BestEffort") => is_best_effort,
        Some("NotBestEffort") => !is_best_effort,
        _ => false,
    };
    let class = pod.get("priorityClassName").text();
    let matches = |expression: Node| {
        let is_listed = expression.get("values").items().any(|value| value.text() == class);
        match (expression.get("scopeName").str(), expression.get("operator").str()) {
            (Some("PriorityClass"), Some("In")) => is_listed,
            (Some("PriorityClass"), Some("NotIn")) => !is_listed,
            (Some("PriorityClass"), Some("Exists")) => class.is_some(),
            (Some("PriorityClass"), _) => class.is_none(),
            _ => is_in(expression.get("scopeName")),
        }
    };
    quota.at("spec.scopes").items().all(is_in)
        && quota.at("spec.scopeSelector.matchExpressions").items().all(matches)
}

/// How much of a quota's resource one pod takes, if any.
fn demand(pod: Node, resource: &str) -> Option<i128> {
    // A request that is left out is the limit.
    let (lists, name): (&[&str], _) = match resource.split_once('.') {
        _ if matches!(resource, "pods" | "count/pods") => return Some(ONE),
        Some(("limits", name)) => (&["limits"], name),
        Some(("requests", name)) => (&["requests", "limits"], name),
        _ => (&["requests", "limits"], resource),
    };
    let stated =
        |holder: Node| lists.iter().find_map(|list| amount(holder.get("resources").find(list)?.find(name)?));
    // Init containers run one at a time, beside the sidecars that started before them.
    let (mut sidecars, mut starting) = (0_i128, 0);
    for container in pod.get("initContainers").items() {
        let together = sidecars.saturating_add(stated(container).unwrap_or(0));
        starting = together.max(starting);
        if container.get("restartPolicy").str() == Some("Always") {
            sidecars = together;
        }
    }
    let serving = pod.get("containers").items().filter_map(stated).fold(sidecars, i128::saturating_add);
    Some(stated(pod).unwrap_or(serving.max(starting))).filter(|each| *each > 0)
}

fn amount(field: Node) -> Option<i128> {
    Quantity::from_json(&field.to_value()).map(Quantity::nanos)
}
