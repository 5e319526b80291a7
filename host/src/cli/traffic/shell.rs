//! Writes kubectl commands that a POSIX shell runs as they are meant.

use rollguard::ObjectId;

use crate::report::plain;

/// Such as `kubectl delete -n shop deployment.apps/web`, followed by `flags`.
pub fn kubectl(verb: &str, object: &ObjectId, flags: &[&str]) -> String {
    let kind = object.kind.to_lowercase();
    let resource = match object.group() {
        "" => format!("{kind}/{}", object.name),
        group => format!("{kind}.{group}/{}", object.name),
    };
    let namespace = object.namespace.as_deref().map(|namespace| ["-n", namespace]);
    let words = namespace.iter().flatten().copied().chain([resource.as_str()]).chain(flags.iter().copied());
    words.fold(format!("kubectl {verb}"), |command, word| format!("{command} {}", quoted(word)))
}

/// A comment of one line, in a shell or in YAML.
pub fn comment(text: &str) -> String {
    format!("# {}\n", plain(text))
}

/// JSON, or YAML with quoted strings, with the same value and nothing that a terminal or a CI log obeys.
pub fn inert(text: &str) -> String {
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    text.replace("##", "\\u0023\\u0023").chars().map(escape).collect()
}

fn quoted(word: &str) -> String {
    if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-./=_".contains(&byte)) {
        return word.to_owned();
    }
    format!("'{}'", plain(word).replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inert_json_keeps_its_value() {
        let value = serde_json::json!(["\u{9b}2J ###[error] \\##vso[a] \u{202e}"]);
        let inert = inert(&value.to_string());
        assert_eq!(plain(&inert), inert);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&inert).unwrap(), value);
    }

    #[test]
    fn a_name_cannot_become_a_command() {
        let name = "a'; reboot\n".to_owned();
        let object =
            ObjectId { api_version: "v1".into(), kind: "Service".into(), namespace: Some("$x".into()), name };
        assert_eq!(kubectl("delete", &object, &[]), r"kubectl delete -n '$x' 'service/a'\''; reboot\n'");
    }
}
