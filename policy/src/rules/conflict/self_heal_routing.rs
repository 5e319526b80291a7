use super::writes::{ROLLOUTS_CONTROLLER, advice_to_ignore, jq_path, synced_writes};
use crate::model::rollout::POD_HASH_LABEL;
use crate::routers::Written;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/self-heal-routing",
    severity: Severity::Warning,
    summary: "Argo CD reverts the weights, routes or pod hashes that a Rollout writes",
    why: "Argo CD and Argo Rollouts overwrite each other, so traffic flaps during a release. The \
          Application must ignore every field that the Rollout writes:\n\n\
          - weights\n\
          - the routes of header and mirror steps\n\
          - the labels of DestinationRule subsets\n\
          - Service selectors, with server-side apply\n\n\
          It also needs `ApplyOutOfSyncOnly=true`, or each sync applies those fields anyway. Avoid \
          `RespectIgnoreDifferences=true`. It keeps the whole live list that holds an ignored field, so \
          later edits to a route are never synced.",
    bad: "
syncPolicy:
  automated: {selfHeal: true}
",
    good: "
syncPolicy:
  automated: {selfHeal: true}
  syncOptions: [ApplyOutOfSyncOnly=true]
ignoreDifferences:
  - group: networking.istio.io
    kind: VirtualService
    jqPathExpressions: ['.spec.http[].route[]?.weight']
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for (write, synced) in synced_writes(Rollout(subject), cx) {
        let (object, options) = (synced.object, synced.options);
        let mut fields = write.fields;
        match write.what {
            _ if synced.application.self_heal().is_none() => continue,
            // A client-side comparison passes over a key that the manifest does not have.
            Written::Weights if !synced.compares_server_side => fields.retain(|field| field.exists()),
            // A client-side apply keeps the hash, and a replacement has a rule of its own.
            Written::SelectorHash if !options.applies_server_side() || options.replace().is_some() => {
                continue;
            }
            Written::Route(name) if synced.application.ignores_by_name(object, name) => continue,
            _ => {}
        }
        let Some(reset) = synced.reset_of_compared(&fields, ROLLOUTS_CONTROLLER) else { continue };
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
                    "drop the pod hashes whenever it applies {object}, so both subsets will select \
                     every pod"
                ),
                ".spec.subsets[].labels".to_owned(),
            ),
            Written::SelectorHash => (
                format!("drop the pod hash from the selector of {object}, so it will select every revision"),
                format!(".spec.selector[\"{POD_HASH_LABEL}\"]"),
            ),
        };
        let written = reset.field.present().unwrap_or(reset.field.parent());
        let report =
            reset.report(write.claim, &what, "ApplyOutOfSyncOnly", &advice_to_ignore(synced, &path), cx);
        report.related(written, "the Rollout writes here");
    }
}
