use super::runs;
use crate::model::analysis::pattern;
use crate::rules::prelude::*;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "analysis/unmatched-metric-pattern",
    severity: Severity::Error,
    summary: "A `dryRun` or `measurementRetention` entry matches no metric",
    why: "`metricName` is a regular expression. If it matches no metric, the run ends in `Error`, and the \
          release is aborted. An experiment's entries apply to each of its analyses.\n\n\
          A pattern that rollguard cannot compile, such as one with a Unicode class, is skipped.",
    bad: r#"
dryRun:
  - metricName: "*"
"#,
    good: "
dryRun:
  - metricName: .*
",
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT, Kind::ANALYSIS_RUN],
    check,
};

const LISTS: [&str; 2] = ["dryRun", "measurementRetention"];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    if subject.is(Kind::ANALYSIS_RUN) {
        let metrics: Vec<_> = subject.at("spec.metrics").items().collect();
        for entry in LISTS.into_iter().flat_map(|list| subject.spec().get(list).items()) {
            check_pattern(entry.get("metricName"), &metrics, subject.root(), cx);
        }
    }
    for run in runs::all(subject, cx).iter().filter(|run| run.complete) {
        let metrics: Vec<_> = run.merged("metrics").into_iter().map(|(_, metric)| metric).collect();
        for field in LISTS.into_iter().flat_map(|list| run.metric_patterns(list)) {
            check_pattern(field, &metrics, run.call.node, cx);
        }
    }
}

fn check_pattern(field: Node, metrics: &[Node], caller: Node, cx: &mut Context) {
    let Some(pattern) = field.rendered() else { return };
    let names = metrics.iter().filter_map(|metric| metric.get("name").str());
    if metrics.is_empty()
        || names.clone().any(|name| name.contains("{{") || pattern::matches(pattern, name) != Some(false))
    {
        return;
    }
    let message = format!("`{pattern}` matches no metric of the analysis, so the run ends in an error");
    let help =
        format!("write a regular expression, such as `.*`, that matches one of {}", quoted_list(names));
    if field.object().number() == caller.object().number() {
        cx.report(field, message, help);
    } else {
        cx.report(caller, message, help).related(field, "in this template");
    }
}
