use super::faults::{self, Faults};
use crate::model::analysis::Metric;
use crate::model::analysis::condition::Condition;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "analysis/cannot-pass",
    severity: Severity::Error,
    summary: "No result can satisfy a metric's conditions",
    why: "When both conditions are true, `failureCondition` wins. If it is true whenever \
          `successCondition` is, no measurement succeeds, and a good version is rolled back. The usual \
          cause is a reversed comparison.",
    bad: "
successCondition: result[0] >= 0.95
failureCondition: result[0] >= 0.90
",
    good: "
successCondition: result[0] >= 0.95
failureCondition: result[0] < 0.90
",
    subjects: super::KINDS,
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    faults::report(subject, cx, check_metric);
}

fn check_metric<'a>(metric: Metric<'a, '_>, faults: &mut Faults<'a>, _: &Context) {
    let (Some(success), Some(failure)) = (metric.text("successCondition"), metric.text("failureCondition"))
    else {
        return;
    };
    let (Ok(success), Ok(failure)) = (Condition::parse(&success), Condition::parse(&failure)) else { return };
    let (key, fault) = match (success.constant(), failure.constant()) {
        _ if !metric.uses_conditions() => return,
        (Some(false), _) => ("successCondition", "is never true"),
        (_, Some(true)) => ("failureCondition", "is always true"),
        _ if !success.is_empty() && success.implies(&failure) => {
            ("failureCondition", "is true whenever `successCondition` is")
        }
        _ => return,
    };
    faults.add(
        metric.node.get(key),
        format!("`{key}` of metric `{}` {fault}, so no measurement can succeed", metric.name()),
        "let `successCondition` describe good results and `failureCondition` bad ones",
    );
}
