//! `rollguard krm`.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use rollguard::check::{Diagnostic, Place};
use rollguard::validate::Severity;
use rollguard_engine::krm::{self, Answer};
use rollguard_engine::report::{plain, severity_name};

use crate::cli::options::PolicyArgs;
use crate::cli::{Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let (text, _) = rollguard_manifests::read_text(Path::new("-"))?;
    let config = args.policy.config()?;
    let failing: Severity = config.fail_on.unwrap_or_default().into();
    let Answer { list, report } = krm::run(&text, config)?;
    output::verbatim(&list)?;
    // kustomize never shows `results`.
    for found in report.diagnostics.iter().filter(|found| found.severity != Severity::Note) {
        let Diagnostic { rule, message, help, place: Place { manifest, path, .. }, .. } = found;
        let at = if path.is_empty() { "" } else { " at " };
        let line = format!("{}: {rule}: {message} (in {manifest}{at}{path})", severity_name(found.severity));
        let _ = writeln!(std::io::stderr(), "{}\n  help: {}", plain(&line), plain(help));
    }
    let found = report.diagnostics.iter().any(|found| found.severity >= failing);
    Ok(Outcome::found_if(found).max(output::failures(&report.errors)))
}
