use crate::model::autoscaler::LIMIT_RANGE;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/autoscaler-without-requests",
    severity: Severity::Warning,
    summary: "A Rollout's autoscaler measures a resource that its pods do not request",
    why: "Utilization is a percentage of the request. If one container has no request, the metric is \
          unknown, and the Rollout stops scaling.\n\n\
          A limit counts as a request. A LimitRange may set one, so the rule is silent when the input has \
          a LimitRange.",
    bad: "
# The autoscaler has averageUtilization: 70 for cpu.
containers:
  - name: checkout
",
    good: "
containers:
  - name: checkout
    resources: {requests: {cpu: 100m}}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(pod) = cx.pod_template(Rollout(subject)).map(|template| template.get("spec")) else { return };
    if !cx.related(LIMIT_RANGE).is_empty() {
        return;
    }
    for scaler in cx.autoscalers_of(subject) {
        for (resource, metric) in scaler.utilized_resources() {
            let requests = |holder: Node| {
                let amounts = [holder.at("resources.requests"), holder.at("resources.limits")];
                amounts.into_iter().any(|amounts| amounts.find(resource).is_some())
            };
            let mut containers = pod.get("containers").items();
            let Some(container) = containers.find(|container| !requests(*container) && !requests(pod)) else {
                continue;
            };
            cx.report(
                container,
                format!("this container requests no `{resource}`, so {} cannot scale by it", scaler.0),
                format!("set `resources.requests.{resource}` in every container"),
            )
            .related(metric, "a percentage of the request");
        }
    }
}
