use crate::model::Given;
use crate::model::autoscaler::Autoscaler;
use crate::model::running::Revision;
use crate::model::selector::{selects, service_selects};
use crate::rules::prelude::*;
use crate::traffic::size::Autoscaled;
use crate::wording::counted;

pub(super) const RULE: Rule = Rule {
    id: "running/migration-shrinks",
    severity: Severity::Error,
    summary: "A new Rollout has far fewer pods than the Deployment that it replaces",
    why: "A Rollout does not inherit the Deployment's size. With no `replicas` it starts one pod, and is \
          healthy as soon as that is ready. Then `scaleDown` removes the Deployment's pods, or a managed \
          Service stops selecting them. An autoscaler has not seen any load yet.\n\n\
          It is a warning if `replicas` is set to half the running size or less, or if the size is known \
          only from the Deployment's manifest.",
    bad: "
# The live Deployment has 24 pods.
workloadRef: {apiVersion: apps/v1, kind: Deployment, name: checkout, scaleDown: onsuccess}
",
    good: "
replicas: 24
workloadRef: {apiVersion: apps/v1, kind: Deployment, name: checkout, scaleDown: onsuccess}
",
    subjects: &[Kind::DEPLOYMENT, Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    match (subject.is(Kind::ROLLOUT), cx.previous) {
        (true, None) => {
            let deployments = cx.before.unwrap_or(&cx.given).related(Kind::DEPLOYMENT);
            for old in deployments {
                if cx.before.is_some() || old.is_live() || is_sized_by_default(Rollout(subject), old) {
                    judge(cx, Rollout(subject), old);
                }
            }
        }
        (false, Some(old)) => {
            for rollout in cx.related(Kind::ROLLOUT) {
                if !rollout.is_live() && Revision::all(&cx.given, rollout).is_empty() {
                    judge(cx, Rollout(rollout), old);
                }
            }
        }
        _ => {}
    }
}

/// Whether the manifests alone show a migration that forgot `replicas`.
fn is_sized_by_default(rollout: Rollout, lender: Object) -> bool {
    !rollout.0.at("spec.replicas").exists()
        && rollout.workload_ref().is_some_and(|(_, name)| name.text() == Some(lender.name()))
}

/// `old` is a Deployment as it runs now, or else its manifest.
fn judge<'a>(cx: &mut Context<'a>, rollout: Rollout<'a>, old: Object<'a>) {
    if !old.namespace().may_be(rollout.0.namespace()) || !takes_over(cx, rollout, old) {
        return;
    }
    let stated = rollout.0.at("spec.replicas");
    let (running, least) = (size(cx.before.unwrap_or(&cx.given), old), size(&cx.given, rollout.0));
    if running < 2 || least.saturating_mul(2) > running {
        return;
    }
    let is_a_guess = cx.before.is_none() && !old.is_live();
    let pods = counted(stated.int().unwrap_or(1), "pod");
    cx.report(
        stated,
        format!("{} starts with {pods} and replaces the {running} of {old}", rollout.0),
        format!("set `replicas: {running}` for the migration; let an autoscaler take over afterwards"),
    )
    .severity(if stated.exists() || is_a_guess { Severity::Warning } else { Severity::Error });
}

/// Whether the Deployment's pods stop, or lose their traffic, in favour of the Rollout's.
fn takes_over<'a>(cx: &Context<'a>, rollout: Rollout<'a>, old: Object<'a>) -> bool {
    let labels = old.at("spec.template.metadata.labels");
    let lends =
        rollout.workload_ref().is_some_and(|(kind, name)| old.is(kind) && name.text() == Some(old.name()));
    let selector = rollout.0.at("spec.selector");
    if !lends && old.name() != rollout.0.name() && (selector.is_empty() || !selects(selector, labels)) {
        return false;
    }
    let scale_down = rollout.0.at("spec.workloadRef.scaleDown").str();
    let stops = match cx.find(Kind::DEPLOYMENT, old.namespace(), old.name()) {
        Some(new) => new.at("spec.replicas").int() == Some(0),
        None => true,
    };
    let serving = rollout
        .managed_services()
        .filter(|name| !name.text().is_some_and(|name| rollout.previews_with(name)));
    let mut services = serving.filter_map(|name| cx.named_by(Kind::SERVICE, name));
    stops
        || lends && matches!(scale_down, Some("onsuccess" | "progressively"))
        || services.any(|service| service_selects(service, labels))
}

/// The least number of pods that a workload settles at.
fn size<'a>(given: &Given<'a>, workload: Object<'a>) -> i64 {
    let scalers = Vec::from_iter(Autoscaler::KINDS.into_iter().flat_map(|kind| given.related(kind)));
    let scaled = Autoscaled::find(&scalers, workload, workload.kind().name, workload.name());
    match workload.at("spec.replicas").int().unwrap_or(1) {
        // An autoscaler leaves a workload at zero alone.
        0 => 0,
        stated => stated.max(scaled.map_or(0, |range| range.least.into())),
    }
}
