//! Label selectors.

use super::{Objection, Objections, Syntax};
use crate::model::{Node, selector};

/// What is wrong with a workload's selector. `labels` is its pod template's, if that is known.
pub(crate) fn objections<'a>(selector: Node<'a>, labels: Option<Node<'a>>) -> Vec<Objection<'a>> {
    let mut found = Objections::default();
    if selector.is_map()
        && selector.get("matchLabels").is_empty()
        && selector.get("matchExpressions").is_empty()
    {
        found.add(
            selector,
            "the selector is empty",
            "list the labels of the pod template under `matchLabels`",
        );
    }
    // A label that is not valid cannot be on the pods either, and is reported there.
    selector.get("matchExpressions").items().for_each(|expression| check_expression(expression, &mut found));
    let Some(labels) = labels.filter(|_| found.0.is_empty()) else { return found.0 };
    for unmet in selector::unmet_requirements(selector, labels) {
        let wanted = match unmet.key() {
            Some(key) => format!("`{key}: {unmet}`"),
            None => format!("the expression on `{}`", unmet.get("key")),
        };
        let fault = format!("the pod template does not match {wanted} of the selector");
        found.add(unmet, fault, "make the selector match the pod template's labels").other =
            Some((labels, "the labels that the pods get"));
    }
    found.0
}

/// A selector that may select anything.
pub(super) fn check<'a>(selector: Node<'a>, found: &mut Objections<'a>) {
    found.labels(selector.get("matchLabels"));
    selector.get("matchExpressions").items().for_each(|expression| check_expression(expression, found));
}

fn check_expression<'a>(expression: Node<'a>, found: &mut Objections<'a>) {
    found.choice(expression.get("operator"), &["In", "NotIn", "Exists", "DoesNotExist"]);
    check_requirement(expression, found);
}

/// What the expressions on the labels of pods and of nodes have in common.
pub(super) fn check_requirement<'a>(expression: Node<'a>, found: &mut Objections<'a>) {
    let (operator, values) = (expression.get("operator"), expression.get("values"));
    found.syntax(expression.get("key"), Syntax::LabelKey);
    let (fault, help) = match (operator.str(), values.items().count()) {
        (Some("In" | "NotIn"), 0) => ("needs `values`", "list at least one value"),
        (Some("Exists" | "DoesNotExist"), 1..) => {
            ("takes no `values`", "remove `values`, or use `In` or `NotIn`")
        }
        (Some("Gt" | "Lt"), 0 | 2..) => ("takes one value", "list exactly one"),
        _ => return values.items().for_each(|value| found.syntax(value, Syntax::LabelValue)),
    };
    found.add(values, format!("operator `{operator}` {fault}"), help);
}
