//! Template functions on lists and mappings.

use gotmpl::Value::{self, Bool, Nil};

use super::arguments::{Arguments, Function, Outcome};
use super::values::{self, Map, list, map, string};
use crate::application_set::budget::{STEP, fits};

pub(super) fn find(name: &str) -> Option<Function> {
    Some(match name {
        "list" | "tuple" => |a| Ok(list(a.values.to_vec())),
        "first" => |a| Ok(a.list(0)?.first().cloned().unwrap_or(Nil)),
        "last" => |a| Ok(a.list(0)?.last().cloned().unwrap_or(Nil)),
        "rest" => |a| Ok(list(a.list(0)?.iter().skip(1).cloned())),
        "initial" => |a| Ok(list(a.list(0)?.iter().rev().skip(1).rev().cloned())),
        "reverse" => |a| Ok(list(a.list(0)?.iter().rev().cloned())),
        "append" | "push" => |a| Ok(list(a.list(0)?.iter().chain([a.any(1)?]).cloned())),
        "prepend" => |a| Ok(list([a.any(1)?].into_iter().chain(a.list(0)?).cloned())),
        "concat" => {
            |a| Ok(list((0..a.values.len()).map(|i| a.list(i)).collect::<Result<Vec<_>, _>>()?.concat()))
        }
        "compact" => |a| Ok(list(a.list(0)?.iter().filter(|item| item.is_truthy()).cloned())),
        "has" => |a| Ok(Bool(!matches!(a.any(1)?, Nil) && a.list(1)?.contains(a.any(0)?))),
        "without" => |a| {
            a.spend_product(values::size(a.any(0)?)?, a.values.len())?;
            Ok(list(a.list(0)?.iter().filter(|item| !a.from(1).contains(item)).cloned()))
        },
        "uniq" => |a| {
            let items = a.list(0)?;
            a.spend_product(values::size(a.any(0)?)?, items.len())?;
            Ok(list(
                items.iter().enumerate().filter(|(i, v)| !items[..*i].contains(v)).map(|(_, v)| v.clone()),
            ))
        },
        "sortAlpha" => |a| {
            let mut texts = texts(a.any(0)?);
            texts.sort();
            Ok(list(texts.into_iter().map(string)))
        },
        "join" => |a| {
            let texts = texts(a.any(1)?);
            fits(texts.len().saturating_mul(a.text(0)?.len()))?;
            Ok(string(texts.join(a.text(0)?)))
        },
        "until" => |a| {
            fits(a.count(0)?.saturating_mul(STEP))?;
            Ok(list((0..a.integer(0)?).map(Value::Int)))
        },
        "dict" => |a| {
            let entry =
                |pair: &[Value]| (pair[0].to_string().into(), pair.get(1).cloned().unwrap_or(string("")));
            Ok(map(a.values.chunks(2).map(entry)))
        },
        "get" => |a| Ok(a.map(0)?.get(a.text(1)?).cloned().unwrap_or(string(""))),
        "hasKey" => |a| Ok(Bool(a.map(0)?.contains_key(a.text(1)?))),
        "keys" => |a| Ok(list(maps(a)?.into_iter().flat_map(Map::keys).map(string))),
        "values" => |a| Ok(list(a.map(0)?.values().cloned())),
        "pick" => |a| filter_keys(a, true),
        "omit" => |a| filter_keys(a, false),
        "pluck" => |a| {
            let key = a.text(0)?;
            Ok(list(a.from(1).iter().filter_map(|mapping| mapping.field(key).cloned())))
        },
        "dig" => dig,
        "deepCopy" | "mustDeepCopy" => |a| a.any(0).cloned(),
        "merge" | "mustMerge" => {
            |a| Ok(map(maps(a)?.into_iter().fold(Map::new(), |m, n| merge(m, n, false))))
        }
        "mergeOverwrite" | "mustMergeOverwrite" => {
            |a| Ok(map(maps(a)?.into_iter().fold(Map::new(), |m, n| merge(m, n, true))))
        }
        _ => return None,
    })
}

fn texts(value: &Value) -> Vec<String> {
    let items = if let Value::List(items) = value { items } else { std::slice::from_ref(value) };
    items.iter().filter(|item| !matches!(item, Nil)).map(Value::to_string).collect()
}

fn maps<'a>(a: Arguments<'a>) -> Result<Vec<&'a Map>, String> {
    (0..a.values.len()).map(|index| a.map(index)).collect()
}

fn filter_keys(a: Arguments, keep_listed: bool) -> Outcome {
    a.spend_product(a.map(0)?.len(), a.values.len())?;
    let listed = |key: &str| a.from(1).iter().any(|wanted| wanted.as_str() == Some(key));
    Ok(map(a.map(0)?.clone().into_iter().filter(|(key, _)| listed(key) == keep_listed)))
}

fn dig(a: Arguments) -> Outcome {
    let [keys @ .., default, mapping] = a.values else { return Err("too few arguments".into()) };
    Ok(keys.iter().try_fold(mapping, |value, key| value.field(key.as_str()?)).unwrap_or(default).clone())
}

fn merge(mut base: Map, other: &Map, overwrite: bool) -> Map {
    for (key, new) in other {
        let merged = match (base.remove(key), new) {
            (Some(Value::Map(old)), Value::Map(new)) => {
                Value::Map(merge(std::sync::Arc::unwrap_or_clone(old), new, overwrite).into())
            }
            (Some(old), _) if !overwrite && old.is_truthy() => old,
            _ => new.clone(),
        };
        base.insert(key.clone(), merged);
    }
    base
}
