//! Template functions for defaults, types and whole numbers.

use gotmpl::Value::{self, Bool, Int, Nil};

use super::arguments::{Arguments, Function, Outcome};
use super::values::string;

pub(super) fn find(name: &str) -> Option<Function> {
    Some(match name {
        "default" => |a| Ok(a.values.get(1).filter(|given| given.is_truthy()).unwrap_or(a.any(0)?).clone()),
        "empty" => |a| Ok(Bool(!a.any(0)?.is_truthy())),
        "coalesce" => |a| Ok(a.values.iter().find(|value| value.is_truthy()).cloned().unwrap_or(Nil)),
        "all" => |a| Ok(Bool(a.values.iter().all(Value::is_truthy))),
        "any" => |a| Ok(Bool(a.values.iter().any(Value::is_truthy))),
        "ternary" => |a| a.any(if a.any(2)?.is_truthy() { 0 } else { 1 }).cloned(),
        "fail" => |a| Err(a.text(0)?.chars().take(200).collect()),
        "deepEqual" => |a| Ok(Bool(a.any(0)? == a.any(1)?)),
        "kindOf" => |a| Ok(string(kind(a.any(0)?))),
        "kindIs" => |a| Ok(Bool(a.text(0)? == kind(a.any(1)?))),
        "int" | "int64" | "atoi" => |a| a.integer(0).map(Int),
        "add1" => |a| Ok(Int(a.integer(0)?.wrapping_add(1))),
        "add" => |a| fold(a, i64::checked_add),
        "sub" => |a| fold(a, i64::checked_sub),
        "mul" => |a| fold(a, i64::checked_mul),
        "div" => |a| fold(a, i64::checked_div),
        "mod" => |a| fold(a, i64::checked_rem),
        "max" => |a| fold(a, |x, y| Some(x.max(y))),
        "min" => |a| fold(a, |x, y| Some(x.min(y))),
        _ => return None,
    })
}

fn fold(a: Arguments, operation: fn(i64, i64) -> Option<i64>) -> Outcome {
    let step =
        |total, index| operation(total, a.integer(index)?).ok_or("the result is out of range".to_owned());
    (1..a.values.len()).try_fold(a.integer(0)?, step).map(Int)
}

fn kind(value: &Value) -> &'static str {
    match value {
        Bool(_) => "bool",
        Int(_) | Value::Uint(_) => "int",
        Value::Float(_) => "float64",
        Value::String(_) => "string",
        Value::List(_) => "slice",
        Value::Map(_) => "map",
        _ => "invalid",
    }
}
