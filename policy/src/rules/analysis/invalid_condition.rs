use super::faults::{self, ERRORS, Faults};
use crate::model::analysis::condition::{Condition, Flaw, Measured};
use crate::model::analysis::{Metric, placeholder};
use crate::rules::newer;
use crate::rules::prelude::*;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "analysis/invalid-condition",
    severity: Severity::Error,
    summary: "A condition cannot be evaluated",
    why: "Argo Rollouts compiles a condition only when the first measurement arrives, in the middle of a \
          release. This rule finds unknown names, syntax mistakes, and a `result` used as the wrong \
          type.\n\n\
          A Prometheus vector is a list. A Datadog result is one number. Neither can be compared with a \
          string. `if` and chained comparisons need Argo Rollouts 1.10.",
    bad: "
# With a Prometheus query that gives a vector
successCondition: result >= 0.95
",
    good: "
successCondition: len(result) > 0 && result[0] >= 0.95
",
    subjects: super::KINDS,
    check,
};

const NEWER_SYNTAX: Behaviour = Behaviour::ConditionsBranchAndChain;

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    faults::report(subject, cx, check_metric);
}

fn check_metric<'a>(metric: Metric<'a, '_>, faults: &mut Faults<'a>, cx: &Context) {
    for key in ["successCondition", "failureCondition"].into_iter().filter(|_| metric.uses_conditions()) {
        let field = metric.node.get(key);
        let Some(written) = field.rendered() else { continue };
        let known = metric.text(key);
        // An argument that is not known stands in as a number, though it may be any expression.
        let text = known.clone().unwrap_or_else(|| placeholder::masked(written, " 0 ").into());
        let fault = match Condition::parse(&text) {
            Ok(condition) => match condition.newer_syntax().filter(|_| cx.argo_lacks(NEWER_SYNTAX)) {
                Some(syntax) if cx.may_be_as_new_as(NEWER_SYNTAX.since()) => {
                    let what = format!("`{key}` of metric `{}`, with {syntax},", metric.name());
                    let (message, help) = newer::needs(&what, NEWER_SYNTAX.since());
                    faults.add(field, message, help).lower_to_note();
                    type_fault(metric, &condition)
                }
                Some(syntax) => Some((
                    format!("uses {syntax}"),
                    format!(
                        "write it with `&&` and `||`, or upgrade to Argo Rollouts {}",
                        NEWER_SYNTAX.since()
                    ),
                )),
                None => type_fault(metric, &condition),
            },
            Err(Flaw::NotBoolean | Flaw::Assignment) if known.is_none() => None,
            Err(flaw) => Some(explain(flaw)),
        };
        if let Some((fault, help)) = fault {
            faults.add(field, format!("`{key}` of metric `{}` {fault}, {ERRORS}", metric.name()), help);
        }
    }
}

fn explain(flaw: Flaw) -> (String, String) {
    let (fault, help) = match flaw {
        Flaw::UnknownName(name) => {
            let help = match closest(name, ["result", "and", "or", "not", "true", "false", "nil"]) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "use `result` for the measurement, and put strings in quotes".to_owned(),
            };
            return (format!("uses the unknown name `{name}`"), help);
        }
        Flaw::EndsInOperator("%") => ("ends in `%`", "write a fraction, such as `0.95`"),
        Flaw::EndsInOperator(_) => ("ends in an operator", "finish the expression"),
        Flaw::UnclosedQuote => ("has a quote that is not closed", "close it"),
        Flaw::UnbalancedBrackets => ("has unbalanced brackets", "close each bracket"),
        Flaw::Assignment => ("has a stray `=`", "compare with `==`, `>=` or `<=`"),
        Flaw::NotBoolean => ("is neither true nor false", "compare `result` with it"),
    };
    (fault.to_owned(), help.to_owned())
}

fn type_fault(metric: Metric, condition: &Condition) -> Option<(String, String)> {
    let (fault, help) = if gives_list(metric) && condition.compares_result() {
        (
            "treats the list that Prometheus returns as a number",
            "use `result[0]`, or wrap the query in `scalar()`",
        )
    } else if gives_number(metric) && condition.indexes_result() {
        ("indexes a result that is one number", "use `result` without the index")
    } else if (gives_list(metric) || gives_number(metric)) && condition.is_bare_result() {
        ("is a number, not true or false", "compare it with a threshold")
    } else {
        match condition.mismatched_literal(measured(metric))? {
            "true" | "false" => ("compares a number with a boolean", "compare it with `1` or `0`"),
            _ => ("compares a number with a string", "write the threshold as a number, without quotes"),
        }
    };
    Some((fault.to_owned(), help.to_owned()))
}

fn measured(metric: Metric) -> Measured {
    let is_numeric = ["prometheus", "datadog"].iter().any(|name| metric.provider(name).is_some());
    if is_numeric { Measured::Numbers } else { Measured::Unknown }
}

/// A Prometheus query that selects series gives a vector, unless `scalar()` converts it.
fn gives_list(metric: Metric) -> bool {
    let query =
        placeholder::masked(metric.node.at("provider.prometheus.query").str().unwrap_or_default(), "");
    metric.provider("prometheus").is_some() && query.contains(['{', '[']) && !query.contains("scalar")
}

fn gives_number(metric: Metric) -> bool {
    let prometheus = metric.node.at("provider.prometheus");
    let query = prometheus.get("query").str().unwrap_or_default().trim();
    metric.provider("datadog").is_some()
        || !prometheus.get("rangeQuery").exists() && is_one_call(query, "scalar(")
}

/// Whether the bracket that `opening` ends with closes at the very end of `query`.
fn is_one_call(query: &str, opening: &str) -> bool {
    let Some(inside) = query.strip_prefix(opening).and_then(|rest| rest.strip_suffix(')')) else {
        return false;
    };
    let depth = inside.chars().try_fold(0_usize, |depth, c| match c {
        '(' => Some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}
