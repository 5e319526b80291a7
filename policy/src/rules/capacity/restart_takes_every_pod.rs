use crate::rules::prelude::*;
use crate::traffic::size::Autoscaled;

pub(super) const RULE: Rule = Rule {
    id: "capacity/restart-takes-every-pod",
    severity: Severity::Warning,
    summary: "`restartAt` evicts all the pods at once",
    why: "A restart evicts pods before it starts new ones, whatever `maxSurge` says. It evicts \
          `maxUnavailable` pods at a time, and at least one. With one pod, or a `maxUnavailable` as large \
          as `replicas`, nothing serves until a new pod is ready.",
    bad: "
replicas: 1
restartAt: '2030-01-15T02:00:00Z'
",
    good: "
replicas: 2
restartAt: '2030-01-15T02:00:00Z'
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let field = subject.at("spec.restartAt");
    if field.text().is_none() || field.text() == subject.at("status.restartedAt").text() {
        return;
    }
    let scalers = [cx.related(Kind::HPA), cx.related(Kind::SCALED_OBJECT)].concat();
    let least =
        Autoscaled::find(&scalers, subject, Kind::ROLLOUT.name, subject.name()).map(|range| range.least);
    let pods = Rollout(subject).replicas().max(least.map_or(0, i64::from));
    let limit = subject
        .at("spec.strategy")
        .fields()
        .find_map(|(_, strategy)| strategy.get("maxUnavailable").present());
    let takes_all = |limit: &Node| limit.int() >= Some(pods) || limit.str() == Some("100%");
    match limit.filter(takes_all) {
        _ if pods < 1 => {}
        _ if pods == 1 => {
            let help = "run two pods, or restart by changing an annotation of the pod template";
            cx.report(field, "a restart evicts the only pod before it starts another", help);
        }
        Some(limit) => {
            cx.report(field, format!("a restart evicts all {pods} pods at once"), "lower `maxUnavailable`")
                .related(limit, "covers every pod");
        }
        None => {}
    }
}
