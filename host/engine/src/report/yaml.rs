//! Writes YAML that kubectl reads back as the same value.

use std::fmt::Write;

use serde_json::Value;

use rollguard_manifests::syntax::scalar::is_typed;

/// One document in block style.
pub fn to_yaml(value: &Value) -> String {
    let mut text = String::new();
    write_block(value, 0, &mut text);
    text
}

/// A value on one line, in quotes only if it needs them.
pub fn yaml_scalar(value: &Value) -> String {
    match value.as_str() {
        Some(text) if is_safe_unquoted(text) => text.to_owned(),
        _ => {
            // JSON leaves these as they are, but YAML forbids them or takes them for line breaks.
            let is_special = |c: char| super::escape::is_invisible(c) || matches!(c, '\u{fffe}' | '\u{ffff}');
            let escape = |c| if is_special(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
            value.to_string().chars().map(escape).collect()
        }
    }
}

fn is_safe_unquoted(text: &str) -> bool {
    let is_word = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@".contains(c));
    // Other readers take a digit with a colon or two dashes for a time or a date.
    let may_be_a_time = text.starts_with(|c: char| c.is_ascii_digit()) && text.contains([':', '-']);
    let has_safe_ends =
        text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/') && !text.ends_with(':');
    is_word && has_safe_ends && !may_be_a_time && !is_typed(text)
}

/// The first line's indentation is already written.
fn write_block(value: &Value, indent: usize, text: &mut String) {
    let margin = |index: usize| " ".repeat(if index == 0 { 0 } else { indent });
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (index, (key, field)) in fields.iter().enumerate() {
                let has_lines = field.as_object().is_some_and(|map| !map.is_empty())
                    || field.as_array().is_some_and(|list| !list.is_empty());
                let gap = if has_lines { format!("\n{}", " ".repeat(indent + 2)) } else { " ".to_owned() };
                let _ = write!(text, "{}{}:{gap}", margin(index), yaml_scalar(&key.as_str().into()));
                write_block(field, indent + 2, text);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                let _ = write!(text, "{}- ", margin(index));
                write_block(item, indent + 2, text);
            }
        }
        scalar => text.extend([yaml_scalar(scalar).as_str(), "\n"]),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_written_reads_back_the_same() {
        let strings = [
            "",
            "yes",
            "0644",
            "1e3",
            "a: b",
            "a #b",
            "- a",
            "two\nlines",
            "\u{1b}[0m\u{85}",
            "<<",
            "é",
            "a:",
        ];
        let value = json!({
            "apiVersion": "v1", "kind": "Thing", "on": true, "<<": 1, "strings": strings,
            "nested": [[1, 2], {"a": {"b": []}, "c": {}}, null, 0.5],
        });
        let input = rollguard_manifests::parse("test", to_yaml(&value));
        assert_eq!(serde_json::from_str::<Value>(&input.manifests[0].json).unwrap(), value);
    }
}
