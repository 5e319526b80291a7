//! Writes kubectl commands that a POSIX shell runs as they are meant.

use rollguard::ObjectId;
use rollguard_engine::report::plain;
use rollguard_engine::{Live, chosen_kubeconfig};

/// Writes commands for the cluster that was read, which need not be kubectl's current one.
#[derive(Clone, Default)]
pub struct Shell {
    cluster_flags: Vec<String>,
}

impl Shell {
    pub fn for_cluster_of(live: Option<&Live>) -> Self {
        let file = chosen_kubeconfig().map(|path| std::path::absolute(path).unwrap_or(path.to_owned()));
        let file = file.map(|path| ["--kubeconfig".to_owned(), path.to_string_lossy().into_owned()]);
        let context = live.and_then(Live::context).map(|name| ["--context", name].map(str::to_owned));
        Self { cluster_flags: file.into_iter().chain(context).flatten().collect() }
    }

    pub fn command<'a>(&'a self, words: impl IntoIterator<Item = &'a str>) -> String {
        let words = words.into_iter().chain(self.cluster_flags.iter().map(String::as_str));
        words.map(quoted).collect::<Vec<_>>().join(" ")
    }

    /// Such as `kubectl delete -n shop deployment.apps/web`, followed by `flags`.
    pub fn kubectl(&self, verb: &str, object: &ObjectId, flags: &[&str]) -> String {
        let kind = object.kind.to_lowercase();
        let resource = match object.group() {
            "" => format!("{kind}/{}", object.name),
            group => format!("{kind}.{group}/{}", object.name),
        };
        let namespace = object.namespace.as_deref().into_iter().flat_map(|namespace| ["-n", namespace]);
        let start = ["kubectl"].into_iter().chain(verb.split(' ')).chain(namespace);
        self.command(start.chain([resource.as_str()]).chain(flags.iter().copied()))
    }
}

/// A comment of one line, in a shell or in YAML.
pub fn comment(text: &str) -> String {
    format!("# {}\n", plain(text))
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
    fn a_name_cannot_become_a_command() {
        let name = "a'; reboot\n".to_owned();
        let object =
            ObjectId { api_version: "v1".into(), kind: "Service".into(), namespace: Some("$x".into()), name };
        assert_eq!(
            Shell::default().kubectl("delete", &object, &[]),
            r"kubectl delete -n '$x' 'service/a'\''; reboot\n'"
        );
    }
}
