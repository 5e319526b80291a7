//! Says what a value should be, and how it came to be something else.

use serde_json::Value;

use crate::rules::prelude::*;
use crate::schema::Expected;
use crate::schema::validator::{Fault, Problem};
use crate::wording::field_name;

/// Reports a value of the wrong type. `effect` ends the message.
pub(in crate::rules) fn report_wrong_type(fault: &Fault, effect: &str, cx: &mut Context) {
    let (node, expected) = (fault.at, fault.schema.expected());
    if !matches!(fault.problem, Problem::WrongType) {
        return;
    }
    let name = field_name(node);
    if node.str().is_some() && node.rendered().is_none() {
        let message = format!("{name} has a variable that is not substituted, so it was not checked");
        cx.report(node, message, "check the manifest after substitution").severity(Severity::Note);
        return;
    }
    let (wanted, unquoted) = (in_words(node, expected), unquoted(node, expected));
    // A string is described and not shown, since it may be a token in the wrong place.
    let found = match node.str() {
        Some(_) if unquoted.is_some() => "a quoted string",
        Some(_) if matches!(expected, Expected::Quantity | Expected::Time) => "not",
        Some(_) => "a string",
        None if node.is_map() => "a map",
        None if node.is_list() => "a list",
        None if node.bool().is_some() => "a boolean",
        None if node.int().is_some() => "a number",
        None if node.exists() => "a decimal number",
        None => "empty",
    };
    let help = if unquoted.is_some() { "remove the quotes".to_owned() } else { help(fault, wanted) };
    let report = cx.report(node, format!("{name} must be {wanted} but is {found}, {effect}"), help);
    // There is no repair the other way: by now `1.10` is 1.1 and `no` is false.
    if let Some(value) = unquoted {
        report.fix_by_setting(node, value);
    }
}

fn in_words(node: Node, expected: Expected) -> &'static str {
    match expected {
        Expected::Bool => "`true` or `false`",
        Expected::Int32 if node.int().is_some() => "an integer of at most 32 bits",
        Expected::Int32 | Expected::Int64 => "an integer",
        Expected::Number => "a number",
        Expected::IntOrText => "an integer or a string",
        Expected::Text | Expected::Base64 | Expected::Any => "a string",
        Expected::Time => "a date and time",
        Expected::Quantity => "a quantity",
        Expected::List => "a list",
        Expected::Map => "a map",
    }
}

/// The value that a string would have been without its quotes, if that is what is expected.
fn unquoted(node: Node, expected: Expected) -> Option<Value> {
    // YAML reads `0644` as octal.
    let text = node.str().filter(|text| *text == "0" || !text.starts_with('0'))?;
    match expected {
        Expected::Bool => text.parse::<bool>().ok().map(Value::from),
        Expected::Int32 => text.parse::<i32>().ok().map(Value::from),
        Expected::Int64 | Expected::Number => text.parse::<i64>().ok().map(Value::from),
        _ => None,
    }
}

fn help(Fault { at: node, schema, .. }: &Fault, wanted: &str) -> String {
    let is_duration =
        matches!(node.key(), Some("duration" | "interval" | "initialDelay" | "step" | "timeout"));
    match (schema.expected(), schema.field_names().first()) {
        (Expected::Text | Expected::IntOrText, _) if is_duration => {
            "write a number and a unit, such as `30s` or `10m`"
        }
        (Expected::Text, _) if node.number().is_some() || node.bool().is_some() => "put it in quotes",
        (Expected::Int32 | Expected::Int64, _) => "write a whole number, with no quotes, unit or `%`",
        (Expected::Quantity, _) => "write a number and a suffix, such as `500m`, `128Mi` or `1G`",
        (Expected::Time, _) => "write it as in `2026-03-02T09:00:00Z`",
        (Expected::List, _) => "start each item with `- `",
        (Expected::Map, _) if node.is_list() => "remove the `- `",
        (Expected::Map, Some(first)) => return format!("write a map, with a field such as `{first}`"),
        _ => return format!("write {wanted}"),
    }
    .to_owned()
}
