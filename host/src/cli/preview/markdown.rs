//! A preview as a comment on a pull request.

use rollguard::check::Diagnostic;
use rollguard_engine::preview::{Preview, Touched};
use rollguard_engine::report::{
    clauses, deployed_by, fault_and_reasons, grouped, markdown_text, on_disk, rendered, severity_name,
    skip_in_words, xml,
};

use super::words::{label, time, verdict, without_safeguards};
use crate::cli::traffic::plan::table;

/// GitHub takes 65,536 characters. The rest is for the lines that say what was left out.
const MOST_BYTES: usize = 64_000;

/// A row of 200 releases must leave room for the findings.
const LONGEST_CELL: usize = 120;
const LONGEST_LINE: usize = 600;

const TABLE: &str =
    "| Release | Deployed by | Effect | Why | Time | Peak pods |\n| --- | --- | --- | --- | ---: | ---: |\n";

/// Each part takes its share of the room in order of need, so the plans are the first to go.
pub fn comment(preview: &Preview) -> String {
    let Preview { touched, report, .. } = preview;
    let mut room = Room(MOST_BYTES);
    let errors = room.list(report.errors.iter().map(|error| item(&format!("{error:#}"))), MOST_BYTES / 16);
    let findings =
        room.list(grouped(&report.diagnostics, |_| ()).iter().map(|same| finding(same)), MOST_BYTES / 6);
    let lost = touched.iter().flat_map(|touched| {
        touched
            .consequence
            .lost_safeguards
            .iter()
            .map(|lost| item(&format!("{}: {}", touched.release, lost.description)))
    });
    let lost = room.list(lost, MOST_BYTES / 10);
    let rows = room.list(touched.iter().map(row), room.0 - MOST_BYTES / 32);
    let skipped = room.list(report.skipped.iter().map(|skip| item(&skip_in_words(skip))), MOST_BYTES / 8);
    let plans = room.list(touched.iter().filter_map(details), room.0);

    let under =
        |heading: &str, body: String| if body.is_empty() { body } else { format!("{heading}{body}\n") };
    let skipped = if skipped.is_empty() {
        skipped
    } else {
        folded(&format!("Skipped ({})", report.skipped.len()), &skipped)
    };
    let parts = [
        format!("**rollguard:** {}\n\n", verdict(preview)),
        under("#### Could not be checked\n\n", errors),
        under(TABLE, rows),
        under("#### New findings\n\n", findings),
        under("#### Safeguards lost\n\n", lost),
        plans,
        skipped,
    ];
    parts.concat().trim_end().to_owned() + "\n"
}

/// The bytes that are left.
struct Room(usize);

impl Room {
    /// As many of `entries` as fit in `share`, and the number of the others.
    fn list(&mut self, entries: impl Iterator<Item = String>, share: usize) -> String {
        let (mut text, mut left_out) = (String::new(), 0);
        for entry in entries {
            if left_out == 0 && text.len() + entry.len() <= share.min(self.0) {
                text += &entry
            } else {
                left_out += 1
            }
        }
        self.0 -= text.len();
        if left_out > 0 {
            text += &format!("\n{left_out} more do not fit here. `rollguard preview` prints them all.\n\n");
        }
        text
    }
}

fn row(Touched { release, consequence, .. }: &Touched) -> String {
    let by =
        release.deployer().map(|deployer| shortened(&deployer.id.name, LONGEST_CELL)).unwrap_or_default();
    let mark =
        if ["refused", "direct", "removed"].contains(&consequence.effect.as_str()) { "**" } else { "" };
    let (time, pods) =
        consequence.plan.as_ref().map(|plan| (time(plan), plan.peak_pods.to_string())).unwrap_or_default();
    let [name, why] =
        [release.to_string(), brief(&consequence.reason)].map(|text| shortened(&text, LONGEST_CELL));
    format!("| {name} | {by} | {mark}{}{mark} | {why} | {time} | {pods} |\n", label(&consequence.effect))
}

/// The cause in a long reason, with only the ends of its paths and images.
fn brief(reason: &str) -> String {
    if reason.chars().count() <= LONGEST_CELL {
        return reason.to_owned();
    }
    // The effect has its own column, and the safeguards their own list.
    let preambles = [" starts: ", " with no canary: ", " releases change: "];
    let cause =
        preambles.iter().find_map(|preamble| reason.split_once(preamble)).map_or(reason, |(_, cause)| cause);
    let cause = without_safeguards(cause);
    let end = |(number, part): (usize, &str)| match part.rsplit_once('/') {
        _ if number % 2 == 0 => part.to_owned(),
        Some((registry, image)) if image.contains(':') && !registry.contains(' ') => format!("…/{image}"),
        _ => part.trim_start_matches("spec.template.spec.").to_owned(),
    };
    cause.split('`').enumerate().map(end).collect::<Vec<_>>().join("`")
}

fn finding(same: &[&Diagnostic]) -> String {
    let (found, manifest) = (same[0], &same[0].place.manifest);
    let (fault, reasons) = fault_and_reasons(&found.message);
    let place = [
        on_disk(found).map(|(file, line, _)| format!("at {file}:{line}")),
        rendered(&found.place).map(|line| format!("rendered as `{line}`")),
        deployed_by(manifest),
        Some(format!("rule `{}`", found.rule)),
    ];
    let mut lines = Vec::from_iter(reasons.into_iter().map(str::to_owned));
    lines.extend(clauses(&found.help).into_iter().map(|help| format!("help: {help}")));
    lines.push(Vec::from_iter(place.into_iter().flatten()).join(", "));
    let others: Vec<_> = same[1..].iter().map(|found| found.place.manifest.to_string()).collect();
    if !others.is_empty() {
        lines.push(format!("the same in {} more: {}", others.len(), others.join(", ")));
    }
    let lines: String = lines.iter().map(|line| format!("  {}", item(line))).collect();
    let title = shortened(&format!("{manifest}: {fault}"), LONGEST_LINE);
    format!("- **{}** {title}\n{lines}", severity_name(found.severity))
}

/// `None` if its row says it all.
fn details(Touched { release, consequence, .. }: &Touched) -> Option<String> {
    let is_cut = consequence.causes.len() > 1 || consequence.reason.chars().count() > LONGEST_CELL;
    let causes: String = consequence.causes.iter().map(|cause| item(&cause.description)).collect();
    let plan = consequence.plan.as_ref().map(|plan| format!("\n{}", table::markdown_table(plan)));
    let by = release.deployer().map(|deployer| format!(" ({})", deployer.id.name)).unwrap_or_default();
    (is_cut || plan.is_some())
        .then(|| folded(&format!("{release}{by}"), &(causes + &plan.unwrap_or_default())))
}

fn folded(summary: &str, body: &str) -> String {
    // In `<code>`, a name cannot mention a person or link to an issue.
    format!("<details><summary><code>{}</code></summary>\n\n{body}\n</details>\n\n", xml(summary))
}

fn item(text: &str) -> String {
    format!("- {}\n", shortened(text, LONGEST_LINE))
}

fn shortened(text: &str, most: usize) -> String {
    let start: String = text.chars().take(most).collect();
    with_code(&start) + if start.len() < text.len() { "…" } else { "" }
}

/// Messages put names between backticks. Those stay code, and all else is escaped.
fn with_code(text: &str) -> String {
    let parts: Vec<_> = text.split('`').collect();
    let part = |(number, part): (usize, &&str)| match number % 2 {
        0 => markdown_text(part),
        // A table is cut into cells before code is read.
        _ if number + 1 == parts.len()
            || part.trim().is_empty()
            || part.contains(['|', '\\', '<'])
            || parts[number + 1].is_empty() && number + 2 < parts.len() =>
        {
            markdown_text(part)
        }
        _ => format!("`{}`", rollguard_engine::report::plain(part)),
    };
    parts.iter().enumerate().map(part).collect()
}
