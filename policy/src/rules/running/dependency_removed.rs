use super::pods::{Pods, rewritten};
use crate::model::Given;
use crate::model::configuration::{self, Reading};
use crate::model::rollout::REJECTED;
use crate::model::running::{Revision, template_of};
use crate::references::Needs;
use crate::rules::prelude::*;
use crate::transition::Transition;

pub(super) const RULE: Rule = Rule {
    id: "running/dependency-removed",
    severity: Severity::Error,
    summary: "A key or an object that a running release needs is removed",
    why: "A pod cannot start without a ConfigMap or Secret key that it names. The stable pods keep \
          running, but none can be replaced or added. So an abort cannot scale them up again.\n\n\
          `preview` also reports a deleted ConfigMap or Secret that they read. It reports a deleted \
          Service, route or template that the release still names.",
    bad: "
# The stable pods read the key level.
kind: ConfigMap
data: {log-level: info}
",
    good: "
kind: ConfigMap
data: {level: info, log-level: info}
",
    subjects: &[Kind::CONFIG_MAP, Kind::FLAGGER_CANARY, Kind::ROLLOUT, Kind::SECRET],
    check,
};

/// Argo Rollouts looks these up before it accepts a Rollout.
const VALIDATED: [Kind; 8] = [
    Kind::ANALYSIS_TEMPLATE,
    Kind::CLUSTER_ANALYSIS_TEMPLATE,
    Kind::DEPLOYMENT,
    Kind::INGRESS,
    Kind::POD_TEMPLATE,
    Kind::REPLICA_SET,
    Kind::SERVICE,
    Kind::VIRTUAL_SERVICE,
];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for pods in Pods::all(cx) {
        for (old, new) in rewritten(cx, &configuration::KINDS) {
            let readings = pods.readings_of(old);
            if !readings.is_empty() {
                let transition = Transition::of(old, new, cx.sender_of(new));
                let changed = transition.changed_keys();
                let is_gone =
                    |key: &str| changed.iter().any(|changed| changed.is_removed && changed.key == key);
                report_keys(cx, pods, new, &readings, &is_gone);
            }
        }
        match cx.before {
            Some(before) => deleted_configuration(cx, before, pods),
            None if subject.is(Kind::ROLLOUT) && Revision::all(&cx.given, subject).is_empty() => {
                keys_that_manifests_lack(cx, pods);
            }
            None => {}
        }
    }
    if let Some(before) = cx.before {
        deleted_references(cx, before);
    }
}

fn report_keys(
    cx: &mut Context,
    pods: Pods,
    source: Object,
    readings: &[Reading],
    is_gone: &dyn Fn(&str) -> bool,
) {
    let needed = readings.iter().filter(|reading| !reading.is_optional).filter_map(|reading| reading.key);
    for key in needed.filter(|key| is_gone(key)).into_set() {
        let map = configuration::maps(source).into_iter().find(|map| map.exists());
        cx.report(
            map.unwrap_or(source.at("metadata.name")),
            format!("{pods} cannot restart without the key `{key}` of {source}"),
            "keep the key until the release is complete, and remove it in a later change",
        );
    }
}

/// With no ReplicaSet, a ConfigMap's own check cannot see the pods, so the Rollout's looks for it.
fn keys_that_manifests_lack<'a>(cx: &mut Context<'a>, pods: Pods<'a>) {
    // Something else fills a ConfigMap that is applied with no data.
    let is_whole = |source: &Object| !source.is_live() && !source.at("data").is_empty();
    for source in cx.related(Kind::CONFIG_MAP).into_iter().filter(is_whole) {
        let is_gone = |key: &str| configuration::entry(source, key).is_none();
        report_keys(cx, pods, source, &pods.readings_of(source), &is_gone);
    }
}

fn deleted_configuration<'a>(cx: &mut Context<'a>, before: &Given<'a>, pods: Pods<'a>) {
    let subject = cx.subject();
    let next = template_of(subject, &cx.given).map(Reading::all).unwrap_or_default();
    for old in configuration::KINDS.into_iter().flat_map(|kind| before.related(kind)) {
        if cx.find(old.kind(), old.namespace(), old.name()).is_some() || outlives_the_release(old) {
            continue;
        }
        if let Some(reading) = next.iter().find(|reading| !reading.is_optional && reading.source.is(old)) {
            cx.report(
                reading.source.field,
                format!("{old} is deleted, so the pods of {subject} cannot start"),
                "keep it, unless something else now creates it",
            )
            // An operator, such as that of an ExternalSecret, often takes a Secret over.
            .severity(if old.is_secret() { Severity::Warning } else { Severity::Error });
        } else if pods.readings_of(old).iter().any(|reading| !reading.is_optional) {
            cx.report(
                subject.at("metadata.name"),
                format!("once {old} is pruned, {pods} cannot restart"),
                "keep it until the release is complete; the annotation \
                 `argocd.argoproj.io/sync-options: PruneLast=true` does that",
            )
            .severity(Severity::Warning);
        }
    }
}

/// Whether its deployer is told to prune it last, or never.
fn outlives_the_release(object: Object) -> bool {
    let options = object.annotation("argocd.argoproj.io/sync-options").str().unwrap_or_default();
    let flux = "kustomize.toolkit.fluxcd.io/prune";
    options
        .split(',')
        .any(|option| matches!(option.trim(), "Prune=false" | "Prune=confirm" | "PruneLast=true"))
        || object.annotation("helm.sh/resource-policy").str() == Some("keep")
        || [object.annotation(flux), object.label(flux)].iter().any(|prune| prune.str() == Some("disabled"))
}

fn deleted_references<'a>(cx: &mut Context<'a>, before: &Given<'a>) {
    let subject = cx.subject();
    let needs = Needs::of(subject);
    let required = needs.iter().filter_map(|need| Some((need.required_by?, need.target, need.target.name?)));
    // Needs in a row that one field requires are alternatives.
    for alternatives in Vec::from_iter(required).chunk_by(|(a, ..), (b, ..)| a.is(*b)) {
        let find_in = |given: &Given<'a>| {
            alternatives.iter().find_map(|(_, target, name)| given.find(target.kind, target.namespace, name))
        };
        let (Some(old), None) = (find_in(before), find_in(&cx.given)) else { continue };
        if outlives_the_release(old) {
            continue;
        }
        let is_validated = subject.is(Kind::ROLLOUT) && VALIDATED.contains(&old.kind());
        let effect = if is_validated { REJECTED } else { "so no release can finish" };
        cx.report(
            alternatives[0].0,
            format!("{old} is deleted while {subject} still names it, {effect}"),
            "keep it, or remove this reference too",
        );
    }
}
