use crate::model::flagger::FlaggerCanary;
use crate::model::generated::Generated;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/overwrites-object",
    severity: Severity::Warning,
    summary: "A manifest has the name of an object that Flagger creates",
    why: "Flagger replaces the whole spec of the route named after its Service, and of the `-primary` \
          workload and autoscaler. Your manifest's settings are lost. Each apply restores them, which \
          wipes the weights or bypasses the analysis.",
    bad: "
# The Canary checkout has provider: gatewayapi:v1.
kind: HTTPRoute
metadata: {name: checkout}
spec:
  rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]}]
",
    good: "
kind: HTTPRoute
metadata: {name: checkout-redirects}
spec:
  rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]}]
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    for generated in Generated::all(canary, canary.likely_provider()) {
        let mut manifests = cx.related(generated.kind).into_iter().filter(|object| !object.is_live());
        if let Some(taken) = manifests.find(|object| generated.is(*object)) {
            cx.report(
                taken.at("metadata.name"),
                format!(
                    "Flagger creates its own {taken}, so Flagger and each apply will overwrite each other"
                ),
                "remove this manifest and move its settings to the Canary; or give it another name",
            )
            .related(generated.field, "Flagger takes the name from here");
        }
    }
}
