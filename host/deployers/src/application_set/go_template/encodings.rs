//! Template functions that encode and decode.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::arguments::Function;
use super::values::{from_json, string, to_json};

pub(super) fn find(name: &str) -> Option<Function> {
    Some(match name {
        "toJson" | "toRawJson" | "mustToJson" => |a| Ok(string(to_json(a.any(0)?).to_string())),
        "toPrettyJson" => |a| Ok(string(format!("{:#}", to_json(a.any(0)?)))),
        "fromJson" => |a| Ok(from_json(&serde_json::from_str(a.text(0)?).unwrap_or_default())),
        "toYaml" => |a| Ok(string(yaml(&to_json(a.any(0)?)))),
        "b64enc" => |a| Ok(string(BASE64_STANDARD.encode(a.text(0)?))),
        "b64dec" => |a| {
            let bytes = BASE64_STANDARD.decode(a.text(0)?).map_err(|error| error.to_string())?;
            Ok(string(String::from_utf8_lossy(&bytes)))
        },
        "sha256sum" => |a| Ok(string(format!("{:x}", Sha256::digest(a.text(0)?)))),
        _ => return None,
    })
}

/// Block style, since templates indent the result and write more keys beside it. Scalars are JSON's.
fn yaml(value: &Json) -> String {
    let lines: Vec<String> = match value {
        Json::Array(items) if !items.is_empty() => {
            items.iter().map(|item| format!("- {}", yaml(item).replace('\n', "\n  "))).collect()
        }
        Json::Object(entries) if !entries.is_empty() => entries.iter().map(entry).collect(),
        Json::String(text) => return scalar(text),
        other => return other.to_string(),
    };
    lines.join("\n")
}

fn entry((key, value): (&String, &Json)) -> String {
    let (key, text) = (scalar(key), yaml(value));
    match value {
        Json::Array(items) if !items.is_empty() => format!("{key}:\n{text}"),
        Json::Object(inner) if !inner.is_empty() => format!("{key}:\n  {}", text.replace('\n', "\n  ")),
        _ => format!("{key}: {text}"),
    }
}

fn scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text));
    if is_plain { text.to_owned() } else { Json::from(text).to_string() }
}
