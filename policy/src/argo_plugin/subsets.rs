//! The pod hashes in a DestinationRule's subsets.

use serde_json::json;

use crate::api::argo_plugin::Order;
use crate::model::rollout::POD_HASH_LABEL;
use crate::model::running::Revision;
use crate::model::{Given, Node, Object};
use crate::routers::istio::Istio;
use crate::routers::{Operations, Role};

/// Argo Rollouts takes the hashes out of a rule that has this, once `istio:` no longer names the rule.
const MANAGED_BY: &str = "argo-rollouts.argoproj.io/managed-by-rollouts";

/// The Rollout's subsets that have another hash than the order's, each with its role and that hash.
fn outdated<'a, 'o>(istio: &Istio<'a>, rule: Object<'a>, order: &'o Order) -> Vec<(Node<'a>, Role, &'o str)> {
    let of = |subset: Node<'a>| {
        let role = istio.sides().role_of(subset.get("name").text())?;
        let hash = if role == Role::Stable { &order.stable_hash } else { &order.canary_hash };
        (hash_of(subset).str().unwrap_or_default() != hash).then_some((subset, role, hash.as_str()))
    };
    rule.at("spec.subsets").items().filter_map(of).collect()
}

fn hash_of(subset: Node<'_>) -> Node<'_> {
    subset.get("labels").get(POD_HASH_LABEL)
}

/// Why a subset must stay with its pods for now: those that it would move to are not all available.
///
/// Argo Rollouts' own router also waits when nothing would move. That ends each reconcile before its
/// analysis, so a canary that never becomes available could not be aborted.
pub(super) fn delay<'a>(
    istio: &Istio<'a>,
    rule: Object<'a>,
    order: &Order,
    given: &Given<'a>,
) -> Option<String> {
    let rollout = given.subject();
    // The controller holds back a Service's switch by itself.
    if istio.canary.0.get("stableService").text().or(istio.canary.0.get("canaryService").text()).is_some() {
        return None;
    }
    let is_given_up = rollout.at("status.abort").is_true()
        || rollout.at("status.stableRS").text() == rollout.at("status.currentPodHash").text();
    let revisions = Revision::all(given, rollout);
    outdated(istio, rule, order).into_iter().find_map(|(subset, role, hash)| {
        // A subset with no hash selects every pod, which is worse.
        hash_of(subset).text().filter(|_| role == Role::Stable || !is_given_up)?;
        let set = revisions.iter().find(|revision| revision.hash() == Some(hash))?.replica_set;
        let count = |path| set.at(path).int().unwrap_or(0);
        (count("status.availableReplicas") < count("spec.replicas"))
            .then(|| format!("subset `{}` waits until {set} is available", subset.get("name")))
    })
}

pub(super) fn point<'a>(
    istio: &Istio<'a>,
    rule: Object<'a>,
    order: &Order,
    operations: &mut Operations,
) -> Result<(), String> {
    let has =
        |name: Node| rule.at("spec.subsets").items().any(|subset| subset.get("name").text() == name.text());
    if let Some((_, name)) = istio.sides().named().find(|(_, name)| !has(*name)) {
        return Err(format!("it has no subset `{name}`"));
    }
    for (subset, _, hash) in outdated(istio, rule, order) {
        match subset.get("labels") {
            _ if hash.is_empty() => operations.remove(hash_of(subset)),
            labels if labels.is_map() => operations.add(labels, POD_HASH_LABEL, hash.into()),
            _ => operations.add(subset, "labels", json!({POD_HASH_LABEL: hash})),
        }
    }
    let mark = rule.annotation(MANAGED_BY);
    if istio.is_plugin() && mark.text() == Some(istio.canary.0.object().name()) {
        operations.remove(mark);
    }
    Ok(())
}
