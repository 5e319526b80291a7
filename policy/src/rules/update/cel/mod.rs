//! The part of CEL that transition rules are commonly written in.

mod parse;

use std::borrow::Cow;

use serde_json::Value;

use parse::Expression;

/// A rule that takes more steps than this is left undecided.
const MOST_STEPS: u32 = 200_000;

/// Whether the server lets `rule` pass, or `None` if that cannot be told.
pub(super) fn holds(rule: &str, new: &Value, old: &Value) -> Option<bool> {
    let expression = parse::parse(rule)?;
    let mut scope = Scope { variables: vec![("self", new), ("oldSelf", old)], steps: 0 };
    match scope.truth(&expression) {
        Ok(truth) => Some(truth),
        Err(Failure::NoSuchKey) => Some(false),
        Err(Failure::Undecided) => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Failure {
    /// The rule reads a field that is absent, for which the server refuses the object.
    NoSuchKey,
    Undecided,
}

struct Scope<'a> {
    variables: Vec<(&'a str, &'a Value)>,
    steps: u32,
}

impl<'a> Scope<'a> {
    fn truth(&mut self, expression: &'a Expression) -> Result<bool, Failure> {
        self.value(expression)?.as_bool().ok_or(Failure::Undecided)
    }

    /// The value of an expression that names part of the object.
    fn part(&mut self, expression: &'a Expression) -> Result<&'a Value, Failure> {
        match self.value(expression)? {
            Cow::Borrowed(value) => Ok(value),
            Cow::Owned(_) => Err(Failure::Undecided),
        }
    }

    fn value(&mut self, expression: &'a Expression) -> Result<Cow<'a, Value>, Failure> {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Err(Failure::Undecided);
        }
        let computed: Value = match expression {
            Expression::Literal(value) => return Ok(Cow::Borrowed(value)),
            Expression::Variable(name) => {
                let found = self.variables.iter().rfind(|(known, _)| known == name);
                return found.map(|(_, value)| Cow::Borrowed(*value)).ok_or(Failure::Undecided);
            }
            Expression::Select(map, key) => {
                let (map, key) = (self.part(map)?, self.value(key)?);
                let (map, key) = map.as_object().zip(key.as_str()).ok_or(Failure::Undecided)?;
                return map.get(key).map(Cow::Borrowed).ok_or(Failure::NoSuchKey);
            }
            Expression::Call(name, arguments) => match (name.as_str(), arguments.as_slice()) {
                ("?", [condition, yes, no]) => {
                    let chosen = if self.truth(condition)? { yes } else { no };
                    return self.value(chosen);
                }
                // Rules run here only when there is an old value, so an optional one is present.
                ("value", [optional]) | ("orValue", [optional, _]) => return self.value(optional),
                ("hasValue", [optional]) => self.value(optional).map(|_| true)?.into(),
                ("size", [sized]) => size(&*self.value(sized)?)?.into(),
                (name, arguments) => self.test(name, arguments)?.into(),
            },
        };
        Ok(Cow::Owned(computed))
    }

    fn test(&mut self, name: &str, arguments: &'a [Expression]) -> Result<bool, Failure> {
        match (name, arguments) {
            ("!", [operand]) => Ok(!self.truth(operand)?),
            ("&&" | "||", [a, b]) => decide(name == "||", vec![self.truth(a), self.truth(b)]),
            ("has", [Expression::Select(map, key)]) => {
                let (map, key) = (self.part(map)?, self.value(key)?);
                Ok(key.as_str().is_some_and(|key| !map[key].is_null()))
            }
            ("all" | "exists", [list, Expression::Variable(variable), body]) => {
                let mut results = Vec::new();
                for item in self.part(list)?.as_array().ok_or(Failure::Undecided)? {
                    self.variables.push((variable, item));
                    results.push(self.truth(body));
                    self.variables.pop();
                    if self.steps > MOST_STEPS {
                        return Err(Failure::Undecided);
                    }
                }
                decide(name == "exists", results)
            }
            ("==" | "!=" | "<" | "<=" | ">" | ">=" | "in", [a, b]) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.steps += b.as_array().map_or(0, |items| items.len() as u32 / 16);
                compare(name, &a, &b)
            }
            _ => Err(Failure::Undecided),
        }
    }
}

/// One `decisive` result settles a conjunction or disjunction, whatever failed beside it.
fn decide(decisive: bool, results: Vec<Result<bool, Failure>>) -> Result<bool, Failure> {
    if results.contains(&Ok(decisive)) {
        return Ok(decisive);
    }
    results.into_iter().filter_map(Result::err).max().map_or(Ok(!decisive), Err)
}

fn compare(operator: &str, a: &Value, b: &Value) -> Result<bool, Failure> {
    match (operator, b) {
        ("==", _) => return Ok(a == b),
        ("!=", _) => return Ok(a != b),
        ("in", Value::Array(items)) => return Ok(items.contains(a)),
        ("in", Value::Object(map)) => return Ok(a.as_str().is_some_and(|key| map.contains_key(key))),
        _ => {}
    }
    // A string may stand for a time or a duration, so only numbers are put in order.
    let order = match (a.as_i64(), b.as_i64()) {
        (Some(a), Some(b)) => a.cmp(&b),
        _ => a.as_f64().zip(b.as_f64()).map(|(a, b)| a.total_cmp(&b)).ok_or(Failure::Undecided)?,
    };
    match operator {
        "<" => Ok(order.is_lt()),
        "<=" => Ok(order.is_le()),
        ">" => Ok(order.is_gt()),
        ">=" => Ok(order.is_ge()),
        _ => Err(Failure::Undecided),
    }
}

fn size(value: &Value) -> Result<usize, Failure> {
    match value {
        Value::String(text) => Ok(text.chars().count()),
        Value::Array(items) => Ok(items.len()),
        Value::Object(map) => Ok(map.len()),
        _ => Err(Failure::Undecided),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn decides_the_common_transition_rules() {
        let old = json!({"size": 2, "zones": ["a"], "tier": "gold", "max-age": 1, "gone": true});
        let new = json!({"size": 3, "zones": ["a", "b"], "tier": "gold", "max-age": 1});
        for (rule, expected) in [
            ("self == oldSelf", false),
            ("self.tier == oldSelf.tier && self['tier'] != \"\"", true),
            ("self.size >= oldSelf.size", true),
            ("self.zones.size() <= size(oldSelf.zones)", false),
            ("oldSelf.zones.all(z, z in self.zones)", true),
            ("self.zones.all(z, oldSelf.zones.exists(o, o == z))", false),
            ("!has(oldSelf.gone) || has(self.gone)", false),
            ("has(self.gone) ? self.gone == oldSelf.gone : oldSelf.tier in ['gold', 'silver']", true),
            ("self.gone == oldSelf.gone", false),
            ("self.gone || (self.max__dash__age == oldSelf.value().max__dash__age)", true),
        ] {
            assert_eq!(holds(rule, &new, &old), Some(expected), "{rule}");
        }
    }

    #[test]
    fn leaves_the_rest_undecided() {
        let nested = format!("{}self == oldSelf{}", "(".repeat(5000), ")".repeat(5000));
        for rule in
            ["self.startsWith(oldSelf)", "self + 1 > oldSelf", "self >= oldSelf", "self ==", "'é", &nested]
        {
            assert_eq!(holds(rule, &json!("b"), &json!("a")), None, "{rule}");
        }
    }
}
