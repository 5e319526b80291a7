use super::rival::Rival;
use super::writes::writes;
use crate::model::flux::{self, Flux, HELM_RELEASE};
use crate::routers::Written;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/flux-reverts",
    severity: Severity::Warning,
    summary: "Flux reverts a field that another controller sets",
    why: "A Kustomization applies its manifests again at every `interval`. So does a HelmRelease with \
          `driftDetection`. That undoes an autoscaler, resets a Rollout's weights, and scales up the \
          Deployment that Flagger keeps at zero.\n\n\
          Flux uses server-side apply, which replaces a list of routes or a Service selector as a whole. \
          So it also drops the pod hashes that a Rollout adds.",
    bad: "
# A Canary targets this Deployment, and a Flux Kustomization applies it.
spec:
  replicas: 3
  selector: {matchLabels: {app: checkout}}
",
    good: "
spec:
  selector: {matchLabels: {app: checkout}}
",
    subjects: &[Kind::ROLLOUT, Kind::DEPLOYMENT],
    check,
};

const REVERTS: &str = "this reverts it";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let candidates = Vec::from_iter(flux::KINDS.into_iter().flat_map(|kind| cx.related(kind)).map(Flux));
    if candidates.is_empty() || subject.is_live() {
        return;
    }
    let replicas = subject.at("spec.replicas");
    if let Some(count) = replicas.int()
        && let Some((flux, setting)) = reverter(replicas, &candidates, cx)
        && let Some(rival) = Rival::of(subject, count, cx)
    {
        let message = format!("{} will set `replicas` back to {count} {}", flux.0, rival.outcome);
        cx.report(replicas, message, "remove `replicas`")
            .related(rival.claim, "this also sets it")
            .related(setting, REVERTS);
    }
    for write in Rollout::of(subject).map(|rollout| writes(rollout, cx)).unwrap_or_default() {
        let reverted = |&field| Some((field, reverter(field, &candidates, cx)?));
        let Some((field, (flux, setting))) = write.fields.iter().find_map(reverted) else { continue };
        let object = field.object();
        let what = match write.what {
            Written::Weights => format!("reset the weights in {object} during a release"),
            Written::SubsetHashes => {
                format!("drop the pod hashes from {object}, so both subsets will select every pod")
            }
            Written::SelectorHash => {
                format!("drop the pod hash from {object}, so it will select every revision")
            }
            // The weights of the same object say it already.
            Written::Route(_) => continue,
        };
        let help = if flux.0.is(HELM_RELEASE) {
            format!(
                "add the field to `driftDetection.ignore`, with `target: {{kind: {}}}`",
                object.kind().name
            )
        } else {
            format!(
                "annotate {object} with `{}: IfNotPresent`; Flux then applies no later edit to it",
                flux::SSA
            )
        };
        // The controller watches these kinds, and so mends them within seconds.
        let is_brief =
            matches!(object.kind(), Kind::SERVICE | Kind::VIRTUAL_SERVICE | Kind::DESTINATION_RULE);
        cx.report(write.claim, format!("{} will {what}", flux.0), help)
            .related(setting, REVERTS)
            .severity(if is_brief { Severity::Note } else { Severity::Warning });
    }
}

/// The Kustomization or HelmRelease that puts `field` back, and the setting by which it does.
fn reverter<'a>(field: Node<'a>, candidates: &[Flux<'a>], cx: &Context<'a>) -> Option<(Flux<'a>, Node<'a>)> {
    let object = Some(field.object()).filter(|object| !object.is_live())?;
    let flux = match cx.deployer_of(object) {
        Some(deployer) => Flux::of(deployer)?,
        None => {
            let is_unknown = |flux: &Flux| !cx.settings.owners.is_deployer(flux.0.number());
            Flux::owner_of(cx.subject(), &Vec::from_iter(candidates.iter().copied().filter(is_unknown)))?
        }
    };
    Some((flux, flux.reverts(field)?))
}
