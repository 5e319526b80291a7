use super::faults::{self, Faults};
use crate::model::analysis::condition::Condition;
use crate::model::analysis::{Metric, placeholder};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "analysis/empty-result-errors",
    severity: Severity::Warning,
    summary: "A condition indexes a Prometheus result that can be empty",
    why: "A query that matches no series gives an empty list, as it does before a canary has had requests \
          or while it has had no errors. `result[0]` is then an error, not a failure, and five in a row \
          abort the release with `slice index out of range`. Say in the condition or the query what no \
          data means.",
    bad: "
successCondition: result[0] >= 0.95
",
    good: "
successCondition: len(result) > 0 && result[0] >= 0.95
",
    subjects: super::KINDS,
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    faults::report(subject, cx, check_metric);
}

fn check_metric<'a>(metric: Metric<'a, '_>, faults: &mut Faults<'a>, _: &Context) {
    let Some(query) = metric.node.at("provider.prometheus.query").text() else { return };
    let is_one_argument = placeholder::masked(query, "").trim().is_empty();
    if is_one_argument
        || ["vector(", "vector (", "absent", "scalar("].iter().any(|fallback| query.contains(fallback))
    {
        return;
    }
    for key in ["successCondition", "failureCondition"] {
        let field = metric.node.get(key);
        let text = placeholder::masked(field.str().unwrap_or_default(), "0");
        if Condition::parse(&text)
            .is_ok_and(|condition| condition.indexes_result() && !condition.inspects_whole_result())
        {
            faults.add(
                field,
                format!("`{key}` of metric `{}` is an error while the query has no data, which can abort a good release", metric.name()),
                "test `len(result)` first, or end the query with a fallback such as `or vector(0)`",
            );
            return;
        }
    }
}
