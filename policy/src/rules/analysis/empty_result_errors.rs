use super::faults::{self, Faults};
use crate::model::analysis::condition::Condition;
use crate::model::analysis::{Metric, placeholder};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "analysis/empty-result-errors",
    severity: Severity::Warning,
    summary: "A condition indexes a Prometheus result that can be empty",
    why: "A query that matches no series returns an empty list. A count of errors does that until the \
          canary has its first error. `result[0]` is then an error, and five in a row abort the release \
          with `slice index out of range`.\n\n\
          Say what no data means, in the condition or in the query.\n\n\
          Other queries are empty only when there is no traffic, and then you may want the abort. Only \
          `pedantic` reports those.",
    bad: "
successCondition: result[0] < 1
provider:
  prometheus:
    query: sum(rate(requests_total{code=~'5..'}[1m]))
",
    good: "
successCondition: result[0] < 1
provider:
  prometheus:
    query: sum(rate(requests_total{code=~'5..'}[1m])) or vector(0)
",
    subjects: super::KINDS,
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    faults::report(subject, cx, check_metric);
}

fn check_metric<'a>(metric: Metric<'a, '_>, faults: &mut Faults<'a>, cx: &Context) {
    let Some(query) = metric.node.at("provider.prometheus.query").text() else { return };
    let is_one_argument = placeholder::masked(query, "").trim().is_empty();
    if is_one_argument
        || !counts_failures(query) && !cx.settings.enabled.is_pedantic()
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
                format!(
                    "`{key}` of metric `{}` errors when the query has no data, so a good release can be \
                     aborted",
                    metric.name()
                ),
                "test `len(result)` first, or end the query with a fallback such as `or vector(0)`",
            );
            return;
        }
    }
}

/// Whether the query selects by a label that only failed requests have, such as `code=~"5.."`.
fn counts_failures(query: &str) -> bool {
    query.split(['{', '}', ',']).any(|matcher| {
        let Some((label, value)) = matcher.split_once('=') else { return false };
        let value = value.trim_start_matches(['~', ' ', '"', '\'', '^', '(', '[']).to_lowercase();
        let is_outcome =
            ["code", "status", "result", "outcome", "class"].iter().any(|word| label.contains(word));
        is_outcome
            && !label.ends_with('!')
            && ["4", "5", "err", "fail"].iter().any(|failure| value.starts_with(failure))
    })
}
