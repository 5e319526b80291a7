//! Writes kubectl commands that a POSIX shell runs as they are meant.

use rollguard::ObjectId;

use rollguard_engine::report::plain;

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

pub fn quoted(word: &str) -> String {
    if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-./=_".contains(&byte)) {
        return word.to_owned();
    }
    format!("'{}'", plain(word).replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_become_a_command() {
        let name = "a'; reboot\n".to_owned();
        let object =
            ObjectId { api_version: "v1".into(), kind: "Service".into(), namespace: Some("$x".into()), name };
        assert_eq!(kubectl("delete", &object, &[]), r"kubectl delete -n '$x' 'service/a'\''; reboot\n'");
    }
}
