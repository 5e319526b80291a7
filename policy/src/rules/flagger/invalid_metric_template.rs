use super::may_be_http_url;
use crate::model::flagger::MetricSource;
use crate::model::flagger::query::{self, FUNCTIONS, Placeholder};
use crate::rules::prelude::*;
use crate::wording::{closest, quoted_list};

pub(super) const RULE: Rule = Rule {
    id: "flagger/invalid-metric-template",
    severity: Severity::Error,
    summary: "A MetricTemplate's provider or query can never return a value",
    why: "Every check that uses the template fails, so every release is rolled back. The provider needs a \
          known `type`, and the `address`, `region` or `secretRef` that this type requires.\n\n\
          The query can use only `name`, `namespace`, `target`, `service`, `ingress`, `route`, `interval` \
          and `variables.NAME`.",
    bad: "
query: sum(rate(errors_total{workload=\"{{ .Target }}\"}[1m]))
",
    good: "
query: sum(rate(errors_total{workload=\"{{ target }}\"}[1m]))
",
    subjects: &[Kind::METRIC_TEMPLATE],
    check,
};

const OUTCOME: &str = "so every check that uses this template will fail";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    check_provider(subject.at("spec.provider"), cx);
    let field = subject.at("spec.query");
    let Some(text) = field.text() else {
        cx.report(field, format!("there is no query, {OUTCOME}"), "add a `query` that returns one number");
        return;
    };
    // Inside `range` and `with`, a dot stands for a value.
    let may_have_dot = query::placeholders(text).any(|placeholder| placeholder == Placeholder::Other);
    for placeholder in query::placeholders(text) {
        match placeholder {
            Placeholder::Word(word) if FUNCTIONS.contains(&word) || word.starts_with('.') && may_have_dot => {
            }
            Placeholder::Word(word) => {
                cx.report(
                    field,
                    format!("Flagger has no value for `{{{{ {word} }}}}`, {OUTCOME}"),
                    help(word),
                );
            }
            Placeholder::Unclosed => {
                cx.report(field, format!("a `{{{{` is never closed, {OUTCOME}"), "close it with `}}`");
            }
            Placeholder::Variable(_) | Placeholder::Other => {}
        }
    }
}

fn help(word: &str) -> String {
    if let Some(name) = word.strip_prefix("variables.") {
        return format!("for a name with a hyphen, write `{{{{ index variables \"{name}\" }}}}`");
    }
    let last = word.rsplit('.').next().unwrap_or(word);
    match closest(last, FUNCTIONS.iter().copied()) {
        Some(meant) => format!("did you mean `{{{{ {meant} }}}}`?"),
        None => format!("a query can use {}", quoted_list(FUNCTIONS)),
    }
}

fn check_provider(provider: Node, cx: &mut Context) {
    let written = provider.get("type").str().unwrap_or_default();
    let Some(source) = MetricSource::named(written) else {
        let names = MetricSource::ALL.iter().map(|source| source.name);
        let meant = closest(written, names).unwrap_or("prometheus");
        cx.report(
            provider.get("type"),
            "Flagger does not know this provider type, so the MetricTemplate will be rejected",
            format!("use a type such as `{meant}`"),
        );
        return;
    };
    for key in source.required {
        let field = provider.get(key);
        if field.text().is_none() && field.is_empty() {
            cx.report(
                field,
                format!("the {written} provider has no `{key}`, {OUTCOME}"),
                format!("set `{key}`"),
            );
        } else if *key == "address" && source.name != "splunk" && !field.text().is_some_and(may_be_http_url) {
            cx.report(
                field,
                format!("the address is not an HTTP URL, {OUTCOME}"),
                "start it with `http://` or `https://`",
            );
        }
    }
}
