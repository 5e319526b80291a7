use super::self_heal::{Healer, ROLLOUTS_CONTROLLER};
use crate::model::argocd::Application;
use crate::model::rollout::POD_HASH_LABEL;
use crate::routers::{Write, Written};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/self-heal-routing",
    severity: Severity::Warning,
    summary: "Argo CD undoes the weights, routes or pod hashes that a Rollout writes",
    why: "The two controllers overwrite each other, so traffic flaps throughout a release. The Application \
          must ignore each field that the Rollout writes: weights, the routes of header and mirror steps, \
          the labels of DestinationRule subsets and, with server-side apply, the selectors of its Services. \
          It also needs `RespectIgnoreDifferences=true` or `ApplyOutOfSyncOnly=true`, or each sync applies \
          them anyway.",
    bad: "
syncPolicy:
  automated: {selfHeal: true}
",
    good: "
syncPolicy:
  automated: {selfHeal: true}
  syncOptions: [ApplyOutOfSyncOnly=true, RespectIgnoreDifferences=true]
ignoreDifferences:
  - group: networking.istio.io
    kind: VirtualService
    jqPathExpressions: ['.spec.http[].route[]?.weight']
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const PROTECTIONS: &[&str] = &["RespectIgnoreDifferences", "ApplyOutOfSyncOnly"];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    if Application::KINDS.into_iter().all(|kind| cx.related(kind).is_empty()) {
        return;
    }
    for write in writes(Rollout(subject), cx) {
        let Some(object) = write.fields.first().map(|field| field.object()) else { continue };
        let Some(healer) = Healer::of(object, cx) else { continue };
        let is_server_side = healer.application.has_sync_option("ServerSideApply", object);
        let mut fields = write.fields;
        match write.what {
            // A client-side apply and its diff leave alone a key that the manifest does not have.
            Written::Weights if !is_server_side => fields.retain(|field| field.exists()),
            Written::SelectorHash if !is_server_side => continue,
            Written::Route(name) if healer.application.ignores_by_name(object, name) => continue,
            _ => {}
        }
        let Some(reset) = healer.reset(&fields, ROLLOUTS_CONTROLLER, PROTECTIONS, cx) else { continue };
        let (what, path) = match write.what {
            Written::Weights => {
                (format!("reset the weights in {object} during a release"), jq_path(reset.field))
            }
            Written::Route(_) if reset.is_ignored() => continue,
            Written::Route(name) => (
                format!("remove route `{name}` from {object} as soon as a step adds it"),
                format!("{} | select(.name == \"{name}\")", jq_path(reset.field)),
            ),
            Written::SubsetHashes => (
                format!(
                    "drop the pod hashes whenever it applies {object}, and both subsets will select every pod"
                ),
                ".spec.subsets[].labels".to_owned(),
            ),
            Written::SelectorHash => (
                format!(
                    "drop the pod hash from the selector of {object}, which will then select every revision"
                ),
                format!(".spec.selector[\"{POD_HASH_LABEL}\"]"),
            ),
        };
        let remedy = format!(
            "add `{{group: '{}', kind: {}, jqPathExpressions: ['{path}']}}` to the Application's \
             `ignoreDifferences`, and set `RespectIgnoreDifferences=true`",
            object.kind().group,
            object.kind().name,
        );
        let written = reset.field.present().unwrap_or(reset.field.parent());
        reset.report(write.claim, &what, remedy, cx).related(written, "the Rollout writes here");
    }
}

fn writes<'a>(rollout: Rollout<'a>, cx: &Context<'a>) -> Vec<Write<'a>> {
    let mut writes = Vec::new();
    for claim in rollout.managed_services() {
        let hash =
            cx.named_by(Kind::SERVICE, claim).map(|service| service.at("spec.selector").get(POD_HASH_LABEL));
        writes.push(Write { claim, what: Written::SelectorHash, fields: hash.into_iter().collect() });
    }
    writes.extend(cx.routers().iter().flat_map(|router| router.writes(&cx.given)));
    writes
}

/// The jq path to this field in every item of the lists above it.
fn jq_path(field: Node) -> String {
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
