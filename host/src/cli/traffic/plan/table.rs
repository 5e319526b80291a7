//! A release as a table, for a terminal or in Markdown.

use anstyle::{AnsiColor, Style};
use rollguard::traffic::{Release, Side, Stage};

use crate::cli::traffic::percent;
use rollguard_engine::report::{counted, describe, markdown_text, plain};

const BAR_CELLS: usize = 10;
/// Loads above this stand out.
const HIGH_LOAD: f64 = 1.5;

/// Each column's heading, and whether it is aligned to the right.
const COLUMNS: [(&str, bool); 11] = [
    ("step", false),
    ("asked", true),
    ("real", true),
    ("canary traffic", false),
    ("stable", true),
    ("load", true),
    ("canary", true),
    ("load", true),
    ("peak", true),
    ("time", true),
    ("on abort", false),
];

struct Cell {
    text: String,
    /// It is not what a reader would expect.
    notable: bool,
}

pub fn text(release: &Release) -> String {
    let (bold, warning) = (Style::new().bold(), AnsiColor::Yellow.on_default().bold());
    let headings = COLUMNS.map(|(heading, _)| (heading.to_owned(), Style::new().dimmed()));
    let styled =
        |cell: Cell| (plain(&cell.text).into_owned(), if cell.notable { warning } else { Style::new() });
    let rows: Vec<_> =
        [headings].into_iter().chain(release.stages.iter().map(|stage| cells(stage).map(styled))).collect();
    let widths: [usize; COLUMNS.len()] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].0.chars().count()).max().unwrap_or(0));

    let mut lines = vec![format!("{bold}{}{bold:#}", plain(&title(release))), String::new()];
    for row in &rows {
        let cells = row.iter().zip(widths).zip(COLUMNS).map(|(((text, style), width), (_, to_right))| {
            let padding = " ".repeat(width - text.chars().count());
            if to_right {
                format!("{padding}{style}{text}{style:#}")
            } else {
                format!("{style}{text}{style:#}{padding}")
            }
        });
        lines.push(format!("  {}", cells.collect::<Vec<_>>().join("  ")).trim_end().to_owned());
    }
    lines.extend([String::new(), format!("  {}", totals(release))]);
    lines.extend(release.notes.iter().map(|note| format!("  note: {}", plain(note))));
    lines.join("\n") + "\n"
}

pub fn markdown(release: &Release) -> String {
    format!("### {}\n\n{}", markdown_text(&title(release)), markdown_table(release))
}

pub fn markdown_table(release: &Release) -> String {
    let row = |cells: [String; COLUMNS.len()]| format!("| {} |", cells.join(" | "));
    let marked = |cell: Cell| {
        if cell.notable { format!("**{}**", markdown_text(&cell.text)) } else { markdown_text(&cell.text) }
    };
    let mut lines = vec![
        row(COLUMNS.map(|(heading, _)| heading.to_owned())),
        row(COLUMNS.map(|(_, to_right)| if to_right { "---:" } else { "---" }.to_owned())),
    ];
    lines.extend(release.stages.iter().map(|stage| row(cells(stage).map(marked))));
    lines.extend([String::new(), totals(release)]);
    lines.extend(release.notes.iter().map(|note| format!("\nNote: {}", markdown_text(note))));
    lines.join("\n") + "\n"
}

fn title(release: &Release) -> String {
    format!(
        "{}: {}, {}",
        describe(&release.object),
        release.strategy,
        counted(release.replicas as usize, "replica")
    )
}

fn totals(release: &Release) -> String {
    let rest = if release.open_ended { ", plus the waits marked +" } else { "" };
    format!(
        "At most {} at once. At least {} to finish{rest}.",
        counted(release.peak_pods as usize, "pod"),
        duration(release.least_seconds)
    )
}

fn cells(stage: &Stage) -> [Cell; COLUMNS.len()] {
    let usual = |text: String| Cell { text, notable: false };
    let load = |side: Side| Cell {
        text: if side.load > 0.0 { format!("{:.2}x", side.load) } else { "-".to_owned() },
        notable: side.load > HIGH_LOAD,
    };
    let time = match (stage.least_seconds, stage.open_ended) {
        (0, false) => "-".to_owned(),
        (0, true) => "+".to_owned(),
        (seconds, open_ended) => duration(seconds) + if open_ended { "+" } else { "" },
    };
    let (asked, delivered) = (percent(stage.asked_percent), percent(stage.delivered_percent));
    [
        usual(stage.action.clone()),
        usual(asked.clone()),
        Cell { notable: delivered != asked, text: delivered },
        usual(bar(stage.delivered_percent)),
        usual(stage.stable.pods.to_string()),
        load(stage.stable),
        usual(stage.canary.pods.to_string()),
        load(stage.canary),
        usual(stage.peak_pods.to_string()),
        usual(time),
        usual(stage.on_abort.clone()),
    ]
}

/// Drawn in eighths of a cell, so that a small share still shows.
fn bar(percent: f64) -> String {
    let eighths = ((percent * (BAR_CELLS * 8) as f64 / 100.0).round() as usize).max((percent > 0.0).into());
    let cell = |index: usize| {
        ['·', '▏', '▎', '▍', '▌', '▋', '▊', '▉', '█'][eighths.saturating_sub(index * 8).min(8)]
    };
    (0..BAR_CELLS).map(cell).collect()
}

/// Such as `1h5m` or `30s`.
pub fn duration(seconds: u64) -> String {
    let parts = [(seconds / 3600, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
    let shown: String =
        parts.iter().filter(|(count, _)| *count > 0).map(|(count, unit)| format!("{count}{unit}")).collect();
    if shown.is_empty() { "0s".to_owned() } else { shown }
}
