use super::target_of;
use crate::model::flagger::{self, FlaggerCanary};
use crate::model::generated::PodLabels;
use crate::model::selecting;
use crate::model::selector::selects;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/selector-misses-primary",
    severity: Severity::Warning,
    summary: "A PodDisruptionBudget or a policy does not select the primary's pods",
    why: "The `-primary` copy serves the traffic, and Flagger adds `-primary` to the value of its selector \
          label. Flagger does not copy a PodDisruptionBudget, NetworkPolicy, PodMonitor or Istio security \
          policy. If one selects on that label, it covers only the canary.",
    bad: "
# A Canary targets the Deployment checkout.
kind: PodDisruptionBudget
spec:
  selector: {matchLabels: {app: checkout}}
",
    good: "
kind: PodDisruptionBudget
spec:
  selector: {matchLabels: {app: checkout-primary}}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(target) = target_of(FlaggerCanary(subject), cx) else { return };
    let (Some(primary), Some((key, value))) =
        (PodLabels::of_primary(target), flagger::selector_label(target))
    else {
        return;
    };
    let own = target.at("spec.template.metadata.labels");
    let report_missed = |selectors: Vec<Node<'a>>, outcome: &str, cx: &mut Context<'a>| {
        // A twin that names the primary shows that the team knows.
        if selectors.iter().any(|selector| selects(*selector, &primary) && !selects(*selector, own)) {
            return;
        }
        for selector in selectors.into_iter().filter(|one| selects(*one, own) && !selects(*one, &primary)) {
            cx.report(
                selector,
                format!(
                    "{} does not select the pods of `{}-primary`, so {outcome}",
                    selector.object(),
                    target.name()
                ),
                format!(
                    "also select `{key}: {value}-primary`; or select a label that Flagger does not change"
                ),
            )
            .related(subject.at("spec.targetRef.name"), "Flagger serves from a copy of this");
        }
    };
    let beside = |kind, cx: &Context<'a>| {
        cx.related(kind).into_iter().filter(|object| object.namespace().may_be(subject.namespace()))
    };
    for kind in selecting::KINDS {
        let selectors = beside(kind.resource.kind, cx).filter_map(|object| kind.selector(object));
        report_missed(selectors.collect(), kind.if_missed, cx);
    }
    let peers = beside(Kind::NETWORK_POLICY, cx).flat_map(selecting::peers);
    report_missed(peers.collect(), "it will not allow their traffic", cx);
}
