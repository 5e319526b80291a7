//! A preview for a terminal.

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use rollguard::change::Cause;
use rollguard_engine::preview::{Preview, Touched};
use rollguard_engine::report::{plain, skips, snippets, with_deployer};

use super::words::{label, verdict, without_safeguards};
use crate::cli::output;
use crate::cli::traffic::plan::table;

pub fn print(preview: &Preview) -> Result<()> {
    output::styled(&preview.touched.iter().map(release).collect::<String>())?;
    let findings = snippets(&preview.report.diagnostics, output::has_colour());
    output::verbatim(&format!("{findings}{}{}\n", skips(&preview.report.skipped), verdict(preview)))
}

fn release(Touched { release, consequence, .. }: &Touched) -> String {
    let colour = match consequence.effect.as_str() {
        "refused" => AnsiColor::Red,
        "direct" | "removed" => AnsiColor::Yellow,
        _ => AnsiColor::Green,
    };
    let (effect, bold) = (colour.on_default().bold(), Style::new().bold());
    let mut lines = vec![
        format!(
            "{bold}{}{bold:#}: {effect}{}{effect:#}",
            plain(&with_deployer(release)),
            label(&consequence.effect)
        ),
        format!("  {}", plain(without_safeguards(&consequence.reason))),
    ];
    let is_said = |cause: &&Cause| {
        matches!(cause.effect.as_str(), "created" | "removed")
            || consequence.reason.contains(&cause.description)
    };
    let others = consequence.causes.iter().filter(|cause| !is_said(cause));
    lines.extend(others.map(|cause| format!("  - {}", plain(&cause.description))));
    lines.extend(
        consequence
            .lost_safeguards
            .iter()
            .map(|lost| format!("  safeguard lost: {}", plain(&lost.description))),
    );
    // The table's first line is the release's name again.
    lines.extend(
        consequence
            .plan
            .iter()
            .flat_map(|plan| table::text(plan).lines().skip(1).map(str::to_owned).collect::<Vec<_>>()),
    );
    lines.join("\n") + "\n\n"
}
