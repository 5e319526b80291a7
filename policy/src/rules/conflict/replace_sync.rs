use super::rival::{AUTOSCALER_MANAGER, Rival};
use super::synced::Synced;
use super::writes::{ROLLOUTS_CONTROLLER, synced_writes};
use crate::routers::Written;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/replace-sync",
    severity: Severity::Warning,
    summary: "Argo CD's `Replace=true` wipes a field that another controller sets",
    why: "With `Replace=true`, a sync replaces the whole object, and drops every field that Git leaves \
          out. An autoscaled workload falls to one pod at each release. A Rollout's Service loses its pod \
          hash, and selects every revision until Argo Rollouts writes it again.",
    bad: "
syncPolicy:
  syncOptions: [Replace=true]
",
    good: "
syncPolicy:
  syncOptions: [ApplyOutOfSyncOnly=true]
",
    subjects: &[Kind::ROLLOUT, Kind::DEPLOYMENT],
    check,
};

const REPLACES: &str = "this makes a sync replace the whole object";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    replicas(subject, cx);
    if let Some(rollout) = Rollout::of(subject) {
        selectors(rollout, cx);
    }
}

fn replicas<'a>(workload: Object<'a>, cx: &mut Context<'a>) {
    let field = workload.at("spec.replicas");
    if field.exists() || workload.is_live() {
        return;
    }
    let Some(synced) = Synced::of(workload, cx) else { return };
    let Some(option) = synced.options.replace() else { return };
    // One pod more does no harm to a workload that is kept at zero.
    let Some(scaler) = Rival::of(workload, 1, cx).filter(|rival| rival.field_manager == AUTOSCALER_MANAGER)
    else {
        return;
    };
    if synced.reset_in_workload(&[field], scaler.field_manager).is_some() {
        let message = format!(
            "each sync of {} will scale {workload} to 1 pod {}",
            synced.application.object, scaler.outcome
        );
        cx.report(workload.at("metadata.name"), message, help(option, synced))
            .related(option, REPLACES)
            .related(scaler.claim, "this sets `replicas`");
    }
}

fn selectors<'a>(rollout: Rollout<'a>, cx: &mut Context<'a>) {
    for (write, synced) in synced_writes(rollout, cx) {
        if let (Written::SelectorHash, Some(option)) = (write.what, synced.options.replace())
            && synced.reset_of_left_out(&write.fields, ROLLOUTS_CONTROLLER).is_some()
        {
            let message = format!(
                "each sync of {} will drop the pod hash from {}, so it will select every revision",
                synced.application.object, synced.object
            );
            cx.report(write.claim, message, help(option, synced)).related(option, REPLACES);
        }
    }
}

fn help(option: Node, synced: Synced) -> String {
    if option.object().number() == synced.object.number() {
        format!("remove `Replace=true` from {}", synced.object)
    } else {
        "remove `Replace=true` from the Application; where an object needs it, use the \
         `argocd.argoproj.io/sync-options` annotation"
            .to_owned()
    }
}
