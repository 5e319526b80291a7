use std::collections::BTreeSet;

use crate::model::flagger::query::{self, Placeholder};
use crate::model::flagger::{FlaggerCanary, Metric, MetricSource};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/missing-query-input",
    severity: Severity::Error,
    summary: "A metric lacks a variable or interval that its MetricTemplate needs",
    why: "The query fails every time, so every release is rolled back. Only built-in metrics have a \
          default `interval`. A template needs one if its query uses it, or if its provider is Datadog, \
          CloudWatch, Dynatrace, New Relic or Splunk.",
    bad: "
# The query has {{ interval }} and {{ variables.code }}.
- name: errors
  templateRef: {name: errors}
",
    good: "
- name: errors
  templateRef: {name: errors}
  interval: 1m
  templateVariables: {code: '500'}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for metric in FlaggerCanary(subject).metrics() {
        let Some((namespace, name)) = metric.template() else { continue };
        let Some(template) = name.text().and_then(|name| cx.find(Kind::METRIC_TEMPLATE, namespace, name))
        else {
            continue;
        };
        check_interval(metric, template, cx);
        check_variables(metric, template, cx);
    }
}

fn placeholders(template: Object<'_>) -> impl Iterator<Item = Placeholder<'_>> {
    query::placeholders(template.at("spec.query").str().unwrap_or_default())
}

fn check_interval(metric: Metric, template: Object, cx: &mut Context) {
    let source = template.at("spec.provider.type");
    let reader = if source.text().and_then(MetricSource::named).is_some_and(|source| source.reads_interval) {
        source
    } else if placeholders(template).any(|placeholder| placeholder == Placeholder::Word("interval")) {
        template.at("spec.query")
    } else {
        return;
    };
    if metric.0.get("interval").text().is_none() {
        cx.report(
            metric.0.get("interval"),
            format!("`{}` gives {template} no interval, so every release will be rolled back", metric.name()),
            "add `interval: 1m` to the metric; the interval of the analysis is not used",
        )
        .related(reader, "this needs it");
    }
}

fn check_variables(metric: Metric, template: Object, cx: &mut Context) {
    let given = metric.0.get("templateVariables");
    let mut missing = BTreeSet::new();
    // A variable after a condition may never be read.
    for placeholder in placeholders(template).take_while(|placeholder| *placeholder != Placeholder::Other) {
        if let Placeholder::Variable(name) = placeholder
            && given.find(name).is_none()
            && missing.insert(name)
        {
            cx.report(
                given,
                format!(
                    "`{}` gives {template} no variable `{name}`, so every release will be rolled back",
                    metric.name()
                ),
                format!("add `{name}` to the metric's `templateVariables`"),
            )
            .related(template.at("spec.query"), format!("this uses `variables.{name}`"));
        }
    }
}
