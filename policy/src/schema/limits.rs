//! What a schema asks of a value beyond its type: the keywords of JSON Schema, and a CRD's CEL rules.

use regex_lite::Regex;
use serde_json::Value;

use super::Schema;
use super::cel::Evaluator;
use super::validator::{Fault, Problem};
use crate::collect::Collect;
use crate::model::{Node, duration};
use crate::wording::{counted, quoted_list};

const RULES: &str = "x-kubernetes-validations";

/// The first of `keywords` that `value` does not meet.
pub(super) fn unmet<'a>(keywords: Node, value: Node, schema: Schema) -> Option<Problem<'a>> {
    keywords.fields().find_map(|(keyword, limit)| {
        if keyword == "enum" {
            let choices = || limit.items().map(|choice| choice.to_string()).filter(|text| !text.is_empty());
            return (!is_among(value, limit)).then(|| Problem::NotAmong(choices().collect()));
        }
        bound(keyword, limit, value).or_else(|| combination(keyword, limit, value, schema)).map(Problem::Must)
    })
}

fn is_among(value: Node, choices: Node) -> bool {
    choices.items().any(|choice| match choice.str() {
        Some(text) => value.str() == Some(text),
        None => choice.to_value() == value.to_value(),
    })
}

/// What `value` must be by a keyword with a number or a pattern, if it is not.
fn bound(keyword: &str, limit: Node, value: Node) -> Option<String> {
    let is_set = |flag| limit.parent().get(flag).is_true();
    let (size, noun) = match keyword {
        "pattern" => {
            let text = value.str()?;
            return (!Regex::new(limit.str()?).ok()?.is_match(text)).then(|| format!("match `{limit}`"));
        }
        "minimum" | "maximum" => {
            let (number, edge) = (value.number()?, limit.number()?);
            let words = match keyword {
                "minimum" if is_set("exclusiveMinimum") => (number <= edge).then_some("above"),
                "minimum" => (number < edge).then_some("at least"),
                _ if is_set("exclusiveMaximum") => (number >= edge).then_some("below"),
                _ => (number > edge).then_some("at most"),
            };
            return Some(format!("be {} {limit}", words?));
        }
        "minLength" | "maxLength" => (value.str()?.chars().count(), "character"),
        "minItems" | "maxItems" if value.is_list() => (value.items().count(), "item"),
        "minProperties" | "maxProperties" if value.is_map() => (value.fields().count(), "key"),
        _ => return None,
    };
    let edge = usize::try_from(limit.int()?).ok()?;
    let words = if keyword.starts_with("min") {
        (size < edge).then_some("least")
    } else {
        (size > edge).then_some("most")
    };
    Some(format!("have at {} {}", words?, counted(edge, noun)))
}

/// The same by `oneOf` and its like, which CRDs use for fields that exclude each other.
fn combination(keyword: &str, branches: Node, value: Node, schema: Schema) -> Option<String> {
    if combined(keyword, branches, value, schema, 0) != Some(false) {
        return None;
    }
    if keyword == "allOf" {
        let mut parts = branches.items().flat_map(Node::fields);
        if let Some(words) = parts.find_map(|(keyword, inner)| combination(keyword, inner, value, schema)) {
            return Some(words);
        }
    }
    // A field that every branch asks for is no choice.
    let required = |branch: Node| branch.get("required").items().map(|key| key.to_string()).into_set();
    let sets = Vec::from_iter(branches.items().map(required).filter(|keys| !keys.is_empty()));
    let choices = sets.iter().flatten().filter(|key| sets.iter().any(|set| !set.contains(*key))).into_set();
    Some(match choices.len() {
        0 | 1 => format!("have a form that the `{keyword}` of its CRD allows"),
        _ if keyword == "oneOf" => format!("have exactly one of {}", quoted_list(choices)),
        _ => format!("have one of {}", quoted_list(choices)),
    })
}

/// Whether a keyword with sub-schemas holds. `None` if it is no such keyword, or that cannot be told.
fn combined(keyword: &str, branches: Node, value: Node, schema: Schema, level: u8) -> Option<bool> {
    let count = || branches.items().map(|branch| holds(branch, value, schema, level).map(usize::from)).sum();
    let met: Option<usize> = match keyword {
        "not" => return holds(branches, value, schema, level).map(|truth| !truth),
        "allOf" | "anyOf" | "oneOf" => count(),
        _ => return None,
    };
    Some(match keyword {
        "allOf" => met? == branches.items().count(),
        "anyOf" => met? > 0,
        _ => met? == 1,
    })
}

fn holds(branch: Node, value: Node, schema: Schema, level: u8) -> Option<bool> {
    const MOST_LEVELS: u8 = 8;
    let level = Some(level + 1).filter(|level| *level <= MOST_LEVELS)?;
    let field = |key: &str| value.find(key).and_then(Node::present);
    let is_defaulted = |key: &str| schema.field(key).default().is_some();
    let mut is_met = true;
    for (keyword, limit) in branch.fields() {
        is_met &= match keyword {
            "required" => {
                limit.items().filter_map(Node::str).all(|key| field(key).is_some() || is_defaulted(key))
            }
            "properties" => limit.fields().try_fold(true, |so_far, (key, inner)| match field(key) {
                Some(field) => Some(holds(inner, field, schema.field(key), level)? && so_far),
                None => (!is_defaulted(key)).then_some(so_far),
            })?,
            "enum" => is_among(value, limit),
            "allOf" | "anyOf" | "oneOf" | "not" => combined(keyword, limit, value, schema, level)?,
            "format" | "items" | "type" => return None,
            _ => bound(keyword, limit, value).is_none(),
        };
    }
    Some(is_met)
}

pub(super) fn has_rules(keywords: Node) -> bool {
    keywords.get(RULES).exists()
}

/// The CEL rules that these values break. One that compares with the old value is left to `update/`.
pub(super) fn broken_rules<'a>(values: &[(Node<'a>, Schema<'a>)]) -> Vec<Fault<'a>> {
    let (mut faults, mut evaluator) = (Vec::new(), None);
    for &(at, schema) in values.iter().filter(|(at, _)| !at.object().is_too_deep_to_copy()) {
        schema.with_limits(|keywords| {
            let mut stored = None;
            for validation in keywords.get(RULES).items() {
                let Some(rule) = validation.get("rule").text().filter(|rule| !rule.contains("oldSelf"))
                else {
                    continue;
                };
                let holds = is_long_enough(rule, at).or_else(|| {
                    let value = stored.get_or_insert_with(|| defaulted(at, schema));
                    evaluator.get_or_insert_with(Evaluator::new).holds(rule, value, &Value::Null)
                });
                if holds == Some(false) {
                    let message = validation.get("message").text().unwrap_or(rule).trim().to_owned();
                    faults.push(Fault { at, schema, problem: Problem::Breaks(message) });
                }
            }
        });
    }
    faults
}

/// Istio holds every timeout to this rule, and the evaluator has no durations.
fn is_long_enough(rule: &str, value: Node) -> Option<bool> {
    let least = rule.strip_prefix("duration(self) >= duration('")?.strip_suffix("')")?;
    Some(duration::nanoseconds(value.str()?) >= Some(duration::nanoseconds(least)?))
}

/// The value as a rule sees it.
fn defaulted(node: Node, schema: Schema) -> Value {
    if node.is_list() {
        return node.items().map(|item| defaulted(item, schema.item())).collect();
    }
    if !node.is_map() {
        return node.to_value();
    }
    let written = node.fields().filter(|(_, field)| field.exists());
    let written = written.map(|(key, field)| (key, defaulted(field, schema.field(key))));
    schema.defaults().into_iter().chain(written).into_object()
}
