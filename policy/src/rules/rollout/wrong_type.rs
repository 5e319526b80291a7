use serde_json::Value;

use super::shapes::shapes;
use crate::rules::prelude::*;
use crate::schema::argo::{self, Shape};

pub(super) const RULE: Rule = Rule {
    id: "rollout/wrong-type",
    severity: Severity::Error,
    summary: "A value has the wrong type",
    why: "The API server checks types against the CRD and converts nothing, so it refuses the whole \
          object. The usual causes are quotes around a number, and none around a string that YAML reads as \
          a number or a boolean.",
    bad: r#"
- setWeight: "20"
"#,
    good: "
- setWeight: 20
",
    subjects: argo::KINDS,
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for &(node, shape) in shapes(cx).iter() {
        if let Some(expected) = unmet(node, shape) {
            report(node, shape, expected, cx);
        }
    }
}

/// What `node` should be, if it is not.
fn unmet(node: Node, shape: Shape) -> Option<&'static str> {
    let fits_int32 = || node.int().is_some_and(|number| i32::try_from(number).is_ok());
    let (fits, expected) = match shape {
        Shape::Any => return None,
        Shape::Bool => (node.bool().is_some(), "`true` or `false`"),
        Shape::Int32 if node.int().is_some() => (fits_int32(), "an integer of at most 32 bits"),
        Shape::Int32 | Shape::Int64 => (node.int().is_some(), "an integer"),
        Shape::IntOrText => (node.int().is_some() || node.str().is_some(), "an integer or a string"),
        Shape::Text | Shape::Name => (node.str().is_some(), "a string"),
        Shape::List(_) => (node.is_list(), "a list"),
        Shape::Map(_) | Shape::Struct(_) => (node.is_map(), "a map"),
    };
    (!fits).then_some(expected)
}

fn report(node: Node, shape: Shape, expected: &str, cx: &mut Context) {
    let name = match node.key() {
        Some(key) => format!("`{key}`"),
        None => format!("an item of `{}`", node.parent().key().unwrap_or_default()),
    };
    if node.str().is_some() && node.rendered().is_none() {
        let message = format!("{name} has a variable that is not filled in, so it was not checked");
        cx.report(node, message, "check the manifest after substitution").severity(Severity::Note);
        return;
    }
    let unquoted = unquoted(node, shape);
    // A string is described and not shown, since it may be a token in the wrong place.
    let found = match node.str() {
        Some(_) if unquoted.is_some() => "in quotes, which make it a string",
        Some(_) => "a string",
        None if node.is_map() => "a map",
        None if node.is_list() => "a list",
        None if node.bool().is_some() => "a boolean",
        None if node.int().is_some() => "a number",
        None if node.exists() => "a decimal number",
        None => "empty",
    };
    let help = if unquoted.is_some() { "remove the quotes".to_owned() } else { help(node, shape, expected) };
    let report = cx.report(
        node,
        format!("{name} must be {expected} but is {found}, so the API server refuses it"),
        help,
    );
    // There is no repair the other way: by now `1.10` is 1.1 and `no` is false.
    if let Some(value) = unquoted {
        report.fix_by_setting(node, value);
    }
}

/// The value that a string would have been without its quotes, if that is what `shape` wants.
fn unquoted(node: Node, shape: Shape) -> Option<Value> {
    let text = node.str()?;
    match shape {
        Shape::Bool => text.parse::<bool>().ok().map(Value::from),
        Shape::Int32 => text.parse::<i32>().ok().map(Value::from),
        Shape::Int64 => text.parse::<i64>().ok().map(Value::from),
        _ => None,
    }
}

fn help(node: Node, shape: Shape, expected: &str) -> String {
    let is_duration = matches!(node.key(), Some("duration" | "interval" | "initialDelay" | "step"));
    match shape {
        Shape::Text | Shape::IntOrText if is_duration => {
            "write a number and a unit, such as `30s` or `10m`".to_owned()
        }
        Shape::Text | Shape::Name if node.number().is_some() || node.bool().is_some() => {
            "put it in quotes".to_owned()
        }
        Shape::Int32 | Shape::Int64 => "write a whole number, with no unit or `%`".to_owned(),
        Shape::List(_) => "start each item with `- `".to_owned(),
        Shape::Struct([first, ..]) => format!("write a map, with a field such as `{}`", first.name),
        _ => format!("write {expected}"),
    }
}
