use serde_json::json;

use crate::model::flagger::{FlaggerCanary, Metric};
use crate::rules::prelude::*;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "flagger/metric-without-query",
    severity: Severity::Error,
    summary: "A metric is not built in and names no MetricTemplate",
    why: "Flagger does not find a template by the metric's name. The check fails every time, and every \
          release is rolled back. Older versions passed it without measuring.\n\n\
          The opposite case is a warning. A metric with a built-in name runs both the built-in query and \
          its template, against the same threshold.",
    bad: "
- name: declined-payments
  thresholdRange: {max: 5}
",
    good: "
- name: declined-payments
  templateRef: {name: declined-payments}
  thresholdRange: {max: 5}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for metric in FlaggerCanary(subject).metrics() {
        let (name, at) = (metric.name(), metric.0.get("name"));
        let has_query = metric.template().is_some() || metric.0.get("query").text().is_some();
        if metric.is_built_in() && has_query {
            cx.report(
                at,
                format!(
                    "`{name}` is a built-in metric, so Flagger's own query must also pass this threshold"
                ),
                "give the metric another name",
            )
            .severity(Severity::Warning);
        }
        if metric.is_built_in() || has_query {
            continue;
        }
        let message = format!(
            "`{name}` is not built in and has no `templateRef`, so every release will be rolled back"
        );
        if let Some(template) = cx.named_by(Kind::METRIC_TEMPLATE, at) {
            cx.report(at, message, format!("add `templateRef: {{name: {name}}}`"))
                .related(template.at("metadata.name"), "the same name is not enough")
                .fix_by_setting(metric.0.get("templateRef"), json!({ "name": name }));
        } else if let Some(meant) = closest(name, [Metric::SUCCESS_RATE, Metric::DURATION]) {
            cx.report(at, message, format!("did you mean `{meant}`?"));
        } else {
            cx.report(at, message, "put its query in a MetricTemplate, and name that in `templateRef`");
        }
    }
}
