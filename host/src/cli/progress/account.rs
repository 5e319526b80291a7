//! An account of a release, as text and as JSON.

use anstyle::Style;
use rollguard::progress::{Account, Command, Verdict};
use rollguard_engine::check::Diagnostic;
use rollguard_engine::report::{describe, plain, severity_name};
use serde::Serialize;
use serde_json::{Value, json};

use super::report::{self, JsonVerdict};
use crate::cli::traffic::shell::Shell;

/// More findings than this push the rest off the screen.
const MOST_FINDINGS: usize = 4;

pub struct Explained {
    pub account: Account,
    pub findings: Vec<Diagnostic>,
    pub shell: Shell,
}

#[derive(Serialize)]
pub struct JsonAccount<'a> {
    #[serde(flatten)]
    verdict: JsonVerdict<'a>,
    facts: Vec<Value>,
    findings: Vec<Value>,
    next: Vec<String>,
}

impl Explained {
    /// All that follows the verdict.
    pub fn details(&self) -> String {
        let (bold, dim) = (Style::new().bold(), Style::new().dimmed());
        let facts = self.account.facts.iter().map(|fact| (fact.topic.as_str(), fact.text.clone()));
        let findings = self.findings.iter().take(MOST_FINDINGS).flat_map(|found| {
            let fault = format!("{}: {}: {}", found.rule, found.place.manifest, found.message);
            [("rule", fault), ("rule", format!("  help: {}", found.help))]
        });
        let rest = self.findings.len().checked_sub(MOST_FINDINGS).filter(|rest| *rest > 0);
        let rest = rest.map(|rest| ("rule", format!("and {rest} more, which `--format json` lists")));

        let (mut text, mut last) = (String::from("\n"), "");
        for (topic, line) in facts.chain(findings).chain(rest) {
            let label = if std::mem::replace(&mut last, topic) == topic { "" } else { topic };
            // The topic's name is part of the API, but Kubernetes does not use the word.
            let label = if label == "sick" { "unhealthy" } else { label };
            text += &format!("  {bold}{label:<10}{bold:#}  {}\n", plain(&line));
        }
        if !self.account.next.is_empty() {
            text.push('\n');
        }
        for command in &self.account.next {
            text += &format!("  {dim}# {}{dim:#}\n  {}\n", plain(&command.purpose), self.line(command));
        }
        text
    }

    pub fn json<'a>(&self, verdict: &'a Verdict) -> JsonAccount<'a> {
        let finding = |found: &Diagnostic| {
            let id = &found.place.manifest.id;
            json!({
                "rule": found.rule, "severity": severity_name(found.severity),
                "object": {"apiVersion": id.api_version, "kind": id.kind, "namespace": id.namespace, "name": id.name},
                "path": found.place.path, "message": found.message, "help": found.help,
            })
        };
        JsonAccount {
            verdict: JsonVerdict::new(None, verdict),
            facts: self
                .account
                .facts
                .iter()
                .map(|fact| json!({"topic": fact.topic, "text": fact.text}))
                .collect(),
            findings: self.findings.iter().map(finding).collect(),
            next: self.account.next.iter().map(|command| self.line(command)).collect(),
        }
    }

    fn line(&self, command: &Command) -> String {
        self.shell.command(command.words.iter().map(String::as_str))
    }
}

/// A line for each release. The reason comes last, so that it need not be cut.
pub fn table<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> String {
    let rows: Vec<_> =
        verdicts.map(|verdict| (plain(&describe(&verdict.object)).into_owned(), verdict)).collect();
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let row = |(name, verdict): &(String, &Verdict)| {
        let (style, phase) = (report::style(verdict.phase), report::name(verdict.phase));
        let pods = format!("{}/{}", verdict.available_pods, verdict.wanted_pods);
        format!("{name:<width$}  {style}{phase:<11}{style:#}  {pods:<7}  {}\n", plain(&verdict.reason))
    };
    let heading = format!("{:<width$}  {:<11}  {:<7}  REASON\n", "RELEASE", "VERDICT", "PODS");
    [heading].into_iter().chain(rows.iter().map(row)).collect()
}
