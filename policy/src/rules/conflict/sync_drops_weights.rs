use super::synced::advice_to_set;
use super::writes::{ROLLOUTS_CONTROLLER, advice_to_ignore, jq_path, synced_writes};
use crate::routers::Written;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/sync-drops-weights",
    severity: Severity::Warning,
    summary: "Each Argo CD sync drops the weights that Git leaves out",
    why: "Argo CD shows no diff for weights that the manifest leaves out. But a sync applies every object, \
          and that replaces the whole list of a custom resource. The route loses its weights. Most routers \
          then split traffic evenly until the Rollout writes them again.\n\n\
          `ApplyOutOfSyncOnly=true` skips the object until its manifest changes.",
    bad: "
# The TraefikService states no weights.
syncPolicy:
  automated: {selfHeal: true}
",
    good: "
syncPolicy:
  automated: {selfHeal: true}
  syncOptions: [ApplyOutOfSyncOnly=true]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for (write, synced) in synced_writes(Rollout(subject), cx) {
        let (object, application) = (synced.object, synced.application);
        let is_left_out = !object.is_live() && !write.fields.iter().any(|field| field.exists());
        // That is `conflict/self-heal-routing`.
        let is_a_fight = synced.compares_server_side && application.self_heal().is_some();
        if !matches!(write.what, Written::Weights) || !is_left_out || is_a_fight {
            continue;
        }
        let Some(reset) = synced.reset_of_left_out(&write.fields, ROLLOUTS_CONTROLLER) else { continue };
        let help = if synced.compares_server_side && !reset.is_ignored() {
            advice_to_ignore(synced, &jq_path(reset.field))
        } else {
            advice_to_set("ApplyOutOfSyncOnly")
        };
        let message = format!("each sync of {} will drop the weights from {object}", application.object);
        cx.report(write.claim, message, help).related(reset.field.parent(), "Git has no weight here");
    }
}
