//! Template functions on strings.

use gotmpl::Value::{self, Bool};
use regex_lite::{Regex, RegexBuilder};

use super::arguments::{Arguments, Function, Outcome};
use super::values::{self, list, map, string};
use crate::application_set::budget::{STEP, fits};
use crate::application_set::names;

pub(super) fn find(name: &str) -> Option<Function> {
    Some(match name {
        "lower" => |a| Ok(string(a.text(0)?.to_lowercase())),
        "upper" => |a| Ok(string(a.text(0)?.to_uppercase())),
        "title" => |a| Ok(string(title(a.text(0)?))),
        "trim" => |a| Ok(string(a.text(0)?.trim())),
        "trimAll" => |a| {
            let (unwanted, text) = (a.text(0)?, a.text(1)?);
            a.spend_product(unwanted.len(), text.len())?;
            Ok(string(text.trim_matches(|c| unwanted.contains(c))))
        },
        "trimPrefix" => |a| Ok(string(a.text(1)?.strip_prefix(a.text(0)?).unwrap_or(a.text(1)?))),
        "trimSuffix" => |a| Ok(string(a.text(1)?.strip_suffix(a.text(0)?).unwrap_or(a.text(1)?))),
        "nospace" => |a| Ok(string(a.text(0)?.replace(char::is_whitespace, ""))),
        "contains" => |a| Ok(Bool(a.text(1)?.contains(a.text(0)?))),
        "hasPrefix" => |a| Ok(Bool(a.text(1)?.starts_with(a.text(0)?))),
        "hasSuffix" => |a| Ok(Bool(a.text(1)?.ends_with(a.text(0)?))),
        "replace" => |a| replace(a.text(2)?, a.text(0)?, a.text(1)?).map(string),
        "repeat" => |a| {
            fits(a.text(1)?.len().saturating_mul(a.count(0)?))?;
            Ok(string(a.text(1)?.repeat(a.count(0)?)))
        },
        "trunc" => |a| {
            let (count, text) = (a.integer(0)?, a.text(1)?);
            Ok(if count < 0 { bytes(text, text.len() as i64 + count, -1) } else { bytes(text, 0, count) })
        },
        "substr" => |a| Ok(bytes(a.text(2)?, a.integer(0)?, a.integer(1)?)),
        "indent" => |a| indent(a, ""),
        "nindent" => |a| indent(a, "\n"),
        "quote" => |a| Ok(joined(a, |text| serde_json::Value::from(text).to_string())),
        "squote" => |a| Ok(joined(a, |text| format!("'{text}'"))),
        "cat" => |a| Ok(joined(a, |text| text)),
        "toString" => |a| Ok(string(a.any(0)?.to_string())),
        "printf" => printf,
        "splitList" => |a| Ok(list(split(a)?)),
        "split" => |a| Ok(map(split(a)?.into_iter().enumerate().map(|(i, v)| (format!("_{i}").into(), v)))),
        "base" => |a| Ok(string(a.text(0)?.rsplit('/').find(|name| !name.is_empty()).unwrap_or("."))),
        "dir" => |a| {
            let folder = a.text(0)?.rsplit_once('/').map_or(".", |(folder, _)| folder);
            Ok(string(if folder.is_empty() { "/" } else { folder }))
        },
        "ext" => |a| {
            let path = a.text(0)?;
            Ok(string(
                path.rfind(['.', '/']).map(|at| &path[at..]).filter(|s| s.starts_with('.')).unwrap_or(""),
            ))
        },
        "normalize" => |a| Ok(string(names::normalize(a.text(0)?))),
        "slugify" => |a| {
            let last = a.values.len().saturating_sub(1);
            let max_length = if last > 0 { a.count(0)? } else { 50 };
            Ok(string(names::slugify(a.text(last)?, max_length, last < 2 || a.any(1)?.is_truthy())))
        },
        "regexMatch" | "mustRegexMatch" => |a| Ok(Bool(regex(a)?.is_match(a.text(1)?))),
        "regexFind" | "mustRegexFind" => {
            |a| Ok(string(regex(a)?.find(a.text(1)?).map_or("", |m| m.as_str())))
        }
        "regexReplaceAll" | "mustRegexReplaceAll" => |a| {
            let (text, new) = (a.text(1)?, a.text(2)?);
            fits((text.len() + 1).saturating_mul(new.len()))?;
            Ok(string(regex(a)?.replace_all(text, new)))
        },
        "regexSplit" | "mustRegexSplit" => |a| {
            Ok(list(regex(a)?.splitn(a.text(1)?, a.integer(2)?.try_into().unwrap_or(usize::MAX)).map(string)))
        },
        _ => return None,
    })
}

fn title(text: &str) -> String {
    let words = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    words
        .flat_map(|word| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)))
        .collect()
}

fn replace(text: &str, old: &str, new: &str) -> Result<String, String> {
    fits(text.matches(old).count().saturating_mul(new.len()))?;
    Ok(text.replace(old, new))
}

/// A negative bound is the text's own start or end.
fn bytes(text: &str, start: i64, end: i64) -> Value {
    let end = usize::try_from(end).unwrap_or(usize::MAX).min(text.len());
    let bytes = text.as_bytes().get(usize::try_from(start).unwrap_or(0)..end);
    string(String::from_utf8_lossy(bytes.unwrap_or_default()))
}

fn indent(a: Arguments, start: &str) -> Outcome {
    fits(a.count(0)?)?;
    let margin = " ".repeat(a.count(0)?);
    Ok(string(format!("{start}{margin}{}", replace(a.text(1)?, "\n", &format!("\n{margin}"))?)))
}

fn joined(a: Arguments, each: fn(String) -> String) -> Value {
    let present = a.values.iter().filter(|value| !matches!(value, Value::Nil));
    string(present.map(|value| each(value.to_string())).collect::<Vec<_>>().join(" "))
}

fn split(a: Arguments) -> Result<Vec<Value>, String> {
    let (separator, text) = (a.text(0)?, a.text(1)?);
    fits(text.matches(separator).count().saturating_mul(STEP))?;
    Ok(text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty()).map(string).collect())
}

/// gotmpl's own `printf`, once it is known that widths and repeated arguments cannot fill the memory.
fn printf(a: Arguments) -> Outcome {
    let arguments = list(a.values.iter().cloned());
    let size = values::size(&list(a.from(1).iter().cloned()))?;
    let mut bound = 0usize;
    for verb in a.text(0)?.split('%').skip(1) {
        let flags = verb.split(char::is_alphabetic).next().unwrap_or_default();
        let widths = flags.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
        let width = if flags.contains('*') { u16::MAX.into() } else { widths.max().unwrap_or(0usize) };
        bound = bound.saturating_add(width.saturating_mul(size / STEP)).saturating_add(size);
    }
    fits(bound)?;
    let operands: String = (0..a.values.len()).map(|index| format!(" (index . {index})")).collect();
    gotmpl::execute(&format!("{{{{printf{operands}}}}}"), &arguments).map(string).map_err(|e| e.to_string())
}

/// regex-lite's classes are ASCII, as Go's are.
fn regex(a: Arguments) -> Result<Regex, String> {
    // Finding every match can take time that is quadratic in the text.
    let length = a.text(1)?.len() + 32;
    a.spend_product(length, length + a.text(0)?.len())?;
    RegexBuilder::new(a.text(0)?).size_limit(32 << 10).build().map_err(|error| error.to_string())
}
