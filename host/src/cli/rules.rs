//! `rollguard rules` and `rollguard explain`.

use std::fmt::Write;

use anstyle::Style;
use anyhow::{Result, bail};
use rollguard::check::Checker;
use rollguard::validate::Rule;
use serde_json::json;

use super::options::PolicyArgs;
use super::{Outcome, output};
use rollguard_engine::config::unknown_rule;
use rollguard_engine::report::{plain, severity_name, visible_lines};

const BOLD: Style = Style::new().bold();

#[derive(clap::Args)]
pub struct ListArgs {
    /// How to print the rules
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// Every rule in full, as in docs/reference/rules.md
    Markdown,
}

#[derive(clap::Args)]
pub struct ExplainArgs {
    /// A rule id, such as reference/not-found, or a family to list, such as istio
    rule: String,

    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn list(args: ListArgs) -> Result<Outcome> {
    let rules = load(&args.policy)?;
    match args.format {
        Format::Text => output::styled(&table(&rules)?)?,
        Format::Markdown => output::verbatim(&visible_lines(&manual(&rules)?))?,
        Format::Json => {
            let entry = |Rule { id, severity, summary, explanation }: &Rule| json!({"id": id, "severity": severity_name(*severity), "summary": summary, "explanation": explanation});
            output::json(&json!({"rules": rules.iter().map(entry).collect::<Vec<_>>()}))?;
        }
    }
    Ok(Outcome::Clean)
}

pub fn explain(args: ExplainArgs) -> Result<Outcome> {
    let rules = load(&args.policy)?;
    let family = format!("{}/", args.rule.trim_end_matches(['/', '*']));
    let members: Vec<_> = rules.iter().filter(|rule| rule.id.starts_with(&family)).cloned().collect();
    if !members.is_empty() {
        return output::styled(&table(&members)?).map(|()| Outcome::Clean);
    }
    let Some(rule) = rules.iter().find(|rule| rule.id == args.rule) else {
        bail!(unknown_rule(&args.rule, &rules.into_iter().map(|rule| rule.id).collect::<Vec<_>>()));
    };
    let (id, severity) = (plain(&rule.id), severity_name(rule.severity));
    let (summary, explanation) = (plain(&rule.summary), visible_lines(&rule.explanation));
    output::styled(&format!("{BOLD}{id}{BOLD:#} ({severity})\n\n{summary}.\n\n{explanation}\n"))?;
    Ok(Outcome::Clean)
}

fn load(args: &PolicyArgs) -> Result<Vec<Rule>> {
    Checker::new(&args.config()?)?.rules()
}

fn table(rules: &[Rule]) -> Result<String> {
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0).min(60);
    let mut text = String::new();
    for Rule { id, severity, summary, .. } in rules {
        writeln!(
            text,
            "{BOLD}{:width$}{BOLD:#}  {:7}  {}",
            plain(id),
            severity_name(*severity),
            plain(summary)
        )?;
    }
    Ok(text)
}

fn manual(rules: &[Rule]) -> Result<String> {
    let mut page =
        String::from("# Rules\n\nThis page is the output of `rollguard rules --format markdown`.\n\n");
    page.push_str("| rule | severity | finds |\n| --- | --- | --- |\n");
    for Rule { id, severity, summary, .. } in rules {
        let anchor = id.replace('/', "");
        writeln!(
            page,
            "| [{id}](#{anchor}) | {} | {} |",
            severity_name(*severity),
            summary.replace('|', "\\|")
        )?;
    }
    for Rule { id, summary, explanation, .. } in rules {
        writeln!(page, "\n## {id}\n\n{summary}.\n\n{explanation}")?;
    }
    Ok(page)
}
