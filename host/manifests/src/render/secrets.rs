//! Keeps secret values out of a renderer's message, which may quote any of its input.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::{Job, Program};
use crate::json::{self, scalar_text};
use crate::trace::values_in;

const HIDDEN: &str = "***";
const TELLING_KEYS: [&str; 6] = ["pass", "secret", "token", "credential", "apikey", "privatekey"];

/// Go's YAML reader quotes this many characters of a long value.
const QUOTED_START: usize = 7;

/// `message` without the secret values that `job` has.
pub fn hide(message: &str, job: &Job) -> String {
    let mut words = Vec::new();
    for secret in of_job(job) {
        let lines = secret.lines().map(|line| line.trim_matches(|c: char| !c.is_alphanumeric()).to_owned());
        words.extend(lines.chain([BASE64_STANDARD.encode(&secret), secret.clone()]));
        words.push(secret.chars().take(QUOTED_START).chain("...".chars()).collect());
    }
    words.retain(|word| word.contains(char::is_alphanumeric));
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    words.iter().fold(message.to_owned(), |message, word| without(&message, word))
}

/// A word inside a longer name, as in `external-secret.yaml`, is there by chance.
fn without(message: &str, word: &str) -> String {
    let joins = |c: char| c.is_alphanumeric() || c == '-';
    let (mut shown, mut done) = (String::new(), 0);
    for (at, _) in message.match_indices(word) {
        let (before, after) = (&message[..at], &message[at + word.len()..]);
        if (!before.ends_with(joins) || before.ends_with("\\n")) && !after.starts_with(joins) {
            shown.extend([&message[done..at], HIDDEN]);
            done = at + word.len();
        }
    }
    shown + &message[done..]
}

fn of_job(job: &Job) -> Vec<String> {
    let mut secrets: Vec<_> = job.inner.iter().flat_map(|(_, job)| of_job(job)).collect();
    match &job.program {
        Program::Helm(values) => {
            let mut used = Vec::new();
            for (_, file) in job.stage.files() {
                if file.names_kind("Secret") || file.names_kind("secret") || file.contains("\nstringData:") {
                    used.extend(values_in(&file.source().text));
                    secrets.extend(literals_in(&file.source().text).map(str::to_owned));
                }
            }
            for (_, site) in values {
                let is_secret = |path: &[String]| {
                    let is_used = |used: &Vec<String>| path.windows(used.len()).any(|part| part == used);
                    site.is_secret() || has_telling_key(path) || used.iter().any(is_used)
                };
                add_strings(site.value(), is_secret, &mut secrets);
            }
        }
        Program::Kustomize(build) => {
            secrets.extend(build.secrets.iter().cloned());
            for site in build.objects().chain(build.patches.iter().map(|patch| &patch.site)) {
                let is_data = |path: &[String]| ["data", "stringData"].contains(&path[0].as_str());
                add_strings(
                    site.value(),
                    |path| json::is_secret(site.value()) && is_data(path),
                    &mut secrets,
                );
            }
            for patch in build.patches.iter().filter(|patch| patch.target["kind"] == "Secret") {
                add_strings(patch.site.value(), |path| path.iter().any(|key| key == "value"), &mut secrets);
            }
        }
    }
    secrets
}

/// The words of the values that a template writes out under `data` or `stringData`.
fn literals_in(template: &str) -> impl Iterator<Item = &str> {
    let mut is_data = false;
    let lines = template.lines().filter(move |line| {
        if line.starts_with(char::is_alphabetic) {
            is_data = line.starts_with("data:") || line.starts_with("stringData:");
        }
        is_data && !line.contains("{{")
    });
    let values = lines.map(|line| line.split_once(':').map_or(line, |(_, value)| value));
    values.flat_map(str::split_whitespace).filter(|word| word.len() > 3)
}

fn has_telling_key(path: &[String]) -> bool {
    path.iter()
        .any(|key| TELLING_KEYS.iter().any(|word| key.to_lowercase().replace(['_', '-'], "").contains(word)))
}

fn add_strings(value: &Value, is_secret: impl Fn(&[String]) -> bool, secrets: &mut Vec<String>) {
    json::walk(value, &mut Vec::new(), &mut |path, part| {
        // A short number would hide line numbers, and is no secret.
        let text =
            Some(scalar_text(part)).filter(|text| part.is_string() || part.is_number() && text.len() > 3);
        secrets.extend(text.filter(|_| is_secret(path)));
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_literal_values_of_a_template_are_secret() {
        let template = "metadata:\n  name: ledger\nstringData:\n  a: *swordfish\n  b: {{ .Values.other }}\ntype: Opaque\n";
        assert_eq!(Vec::from_iter(super::literals_in(template)), ["*swordfish"]);
    }
}
