use super::target_of;
use crate::model::flagger::{self, FlaggerCanary};
use crate::model::generated::PodLabels;
use crate::model::selector::selects;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/affinity-not-rewritten",
    severity: Severity::Warning,
    summary: "An anti-affinity or topology spread does not apply to the primary's pods",
    why: "Flagger adds `-primary` to a label value in an anti-affinity or a topology spread only if that \
          value is the Deployment's name. Otherwise the primary's copy still selects the canary pods. All \
          the pods that serve may then land on one node or in one zone.",
    bad: "
# The Deployment is called checkout, and its pods have app: shop and team: retail.
labelSelector: {matchLabels: {app: shop}}
",
    good: "
labelSelector: {matchLabels: {team: retail}}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(target) = target_of(FlaggerCanary(subject), cx).filter(|target| target.is(Kind::DEPLOYMENT))
    else {
        return;
    };
    let (Some(primary), Some((key, value))) =
        (PodLabels::of_primary(target), flagger::selector_label(target))
    else {
        return;
    };
    if value.text() == Some(target.name()) {
        return;
    }
    let (pod, own) = (target.at("spec.template.spec"), target.at("spec.template.metadata.labels"));
    let terms = pod.at("affinity.podAntiAffinity").fields().flat_map(|(_, terms)| terms.items());
    let terms = terms.map(|term| term.get("podAffinityTerm").present().unwrap_or(term));
    let selectors =
        terms.chain(pod.get("topologySpreadConstraints").items()).map(|term| term.get("labelSelector"));
    if let Some(selector) =
        selectors.into_iter().find(|one| one.is_map() && selects(*one, own) && !selects(*one, &primary))
    {
        cx.report(
            selector,
            format!(
                "this term will not select the pods of `{}-primary`, so they may all land on one node",
                target.name()
            ),
            format!(
                "select a label that Flagger does not change; or select both `{value}` and \
                 `{value}-primary` for `{key}`"
            ),
        )
        .related(value, "Flagger rewrites this only if it is the Deployment's name");
    }
}
