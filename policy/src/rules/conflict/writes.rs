//! What a Rollout writes into objects that something else deploys.

use super::synced::Synced;
use crate::model::argocd::Application;
use crate::model::rollout::POD_HASH_LABEL;
use crate::routers::{Write, Written};
use crate::rules::prelude::*;

pub(super) const ROLLOUTS_CONTROLLER: &str = "rollouts-controller";

/// What the Rollout writes into its Services and routes.
pub(super) fn writes<'a>(rollout: Rollout<'a>, cx: &Context<'a>) -> Vec<Write<'a>> {
    let mut writes = Vec::new();
    for claim in rollout.managed_services() {
        let hash =
            cx.named_by(Kind::SERVICE, claim).map(|service| service.at("spec.selector").get(POD_HASH_LABEL));
        writes.push(Write { claim, what: Written::SelectorHash, fields: hash.into_iter().collect() });
    }
    writes.extend(cx.routers().iter().flat_map(|router| router.writes(&cx.given)));
    writes
}

/// Each of the Rollout's writes, with the object that it goes to.
pub(super) fn synced_writes<'a>(rollout: Rollout<'a>, cx: &Context<'a>) -> Vec<(Write<'a>, Synced<'a>)> {
    if Application::KINDS.into_iter().all(|kind| cx.related(kind).is_empty()) {
        return Vec::new();
    }
    let with_object = |write: Write<'a>| {
        let synced = Synced::of(write.fields.first()?.object(), cx)?;
        Some((write, synced))
    };
    writes(rollout, cx).into_iter().filter_map(with_object).collect()
}

/// The advice to hide the fields at the jq `path`, and to leave their object out of a sync.
///
/// `RespectIgnoreDifferences` would keep them too. But for a field in a custom resource's list it sends the
/// whole live list, so that no edit to a route is ever synced.
pub(super) fn advice_to_ignore(synced: Synced, path: &str) -> String {
    let kind = synced.object.kind();
    let mut advice = format!(
        "add `{{group: '{}', kind: {}, jqPathExpressions: ['{path}']}}` to the Application's `ignoreDifferences`",
        kind.group, kind.name,
    );
    if !synced.options.skips_what_is_in_sync() {
        advice.push_str(", and set `ApplyOutOfSyncOnly=true`");
    }
    if let Some((list, _)) = path.split_once("[]").filter(|_| synced.options.respects_ignored()) {
        advice.push_str(&format!(
            "; remove `RespectIgnoreDifferences=true`, or no edit to `{list}` will be synced"
        ));
    }
    advice
}

/// The jq path to this field in every item of the lists above it.
pub(super) fn jq_path(field: Node) -> String {
    let parent = field.parent();
    if parent.is(field) {
        return String::new();
    }
    match field.key() {
        Some(key) if key.chars().all(|c| c.is_ascii_alphanumeric()) => format!("{}.{key}", jq_path(parent)),
        Some(key) => format!("{}[\"{key}\"]", jq_path(parent)),
        None => format!("{}[]?", jq_path(parent)),
    }
}
