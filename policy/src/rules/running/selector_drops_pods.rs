use super::services::Serving;
use crate::model::selector::service_selects;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "running/selector-drops-pods",
    severity: Severity::Error,
    summary: "A Service's new selector no longer matches the stable pods",
    why: "A selector changes at once, but a pod keeps its labels until it is replaced. If one change edits \
          a label in both places, the stable pods lose their traffic before the release starts. An abort \
          does not restore it.\n\n\
          It is a warning if the new selector may be meant for another workload.",
    bad: "
# The stable pods and the live Service have team: retail.
kind: Service
spec:
  selector: {app: checkout, team: payments}
",
    good: "
kind: Service
spec:
  selector: {app: checkout}
",
    subjects: &[Kind::ROLLOUT, Kind::SERVICE],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for serving in Serving::all(cx) {
        let Some(label) = serving.unmatched() else { continue };
        let (service, pods) = (serving.new, serving.pods);
        let is_for_the_rollout = serving.rollout(cx).is_some_and(|rollout| {
            let next = cx.pod_template(rollout).map(|template| template.at("metadata.labels"));
            rollout.managed_services().any(|name| name.text() == Some(service.name()))
                || next.is_some_and(|labels| service_selects(service, labels))
        });
        let key = label.key().unwrap_or_default();
        cx.report(
            label,
            format!("{service} will stop sending traffic to {pods}; they lack `{key}: {label}`"),
            "release the pods with the new label first, and change the selector afterwards",
        )
        .severity(if is_for_the_rollout { Severity::Error } else { Severity::Warning });
    }
}
