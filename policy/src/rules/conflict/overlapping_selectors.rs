use crate::model::selector;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/overlapping-selectors",
    severity: Severity::Warning,
    summary: "A Rollout's selector also matches the pods of another workload",
    why: "Anything that uses these labels will include the other workload's pods. A Service sends them \
          traffic that no step controls. An autoscaler averages over them, or stops.\n\n\
          This is normal only while you migrate from a Deployment.",
    bad: "
# A Deployment's pods also have app: checkout.
selector:
  matchLabels: {app: checkout}
",
    good: "
selector:
  matchLabels: {app: checkout, component: api}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let (selector, namespace) = (subject.at("spec.selector"), subject.namespace().0);
    let selects_all = selector.get("matchLabels").is_empty() && selector.get("matchExpressions").is_empty();
    if namespace.is_none() || selects_all {
        return;
    }
    let lender = Rollout(subject).workload_ref().and_then(|(kind, name)| Some((kind, name.text()?)));
    for other in
        [Kind::DEPLOYMENT, Kind::ROLLOUT].into_iter().flat_map(|kind| cx.related(kind)).collect::<Vec<_>>()
    {
        let identity = Some((other.kind(), other.name()));
        let is_own = identity == lender || identity == Some((Kind::ROLLOUT, subject.name()));
        if is_own || other.namespace().0 != namespace || other.at("spec.replicas").int() == Some(0) {
            continue;
        }
        let template =
            Rollout::of(other).map_or(other.at("spec.template").present(), |other| cx.pod_template(other));
        let Some(labels) = template.and_then(|template| template.at("metadata.labels").present()) else {
            continue;
        };
        if selector::selects(selector, labels) {
            cx.report(
                selector,
                format!(
                    "the selector also matches the pods of {other}, so Services and autoscalers will \
                     mix the two"
                ),
                "give each workload its own label, or remove the workload that was replaced",
            )
            .related(labels, "their labels");
        }
    }
}
