//! A small chart of available pods against the best so far.

use jiff::Timestamp;
use rollguard::progress::Phase;
use rollguard_watch::replay::Sample;

use super::report;

const WIDTH: i32 = 60;
const MOST_ROWS: u32 = 5;

/// Empty when there is no release to show: a single moment, or one that was complete throughout.
pub fn draw(samples: &[Sample]) -> String {
    let (start, end) = match samples {
        all if all.iter().all(|sample| sample.phase == Phase::Complete) => return String::new(),
        [first, .., last] if first.time < last.time => (first.time, last.time),
        _ => return String::new(),
    };
    let columns = columns(samples, start, end);
    let top = columns.iter().map(|column| column.best.max(column.available)).max().unwrap_or(0);
    let (rows, margin) = (top.clamp(1, MOST_ROWS), top.to_string().len() + 2);

    let mut chart = String::from("\n");
    for row in (1..=rows).rev() {
        let reaches = |pods: u32| u64::from(pods) * u64::from(rows) > u64::from(top) * u64::from(row - 1);
        let cell = |column: &Sample| match (reaches(column.available), reaches(column.best)) {
            (true, _) => '█',
            (false, true) => '░',
            (false, false) => ' ',
        };
        let label = if row == rows { top.to_string() } else { String::new() };
        let cells: String = columns.iter().map(cell).collect();
        chart += &format!("{label:>margin$} │{}\n", cells.trim_end());
    }
    let (mut axis, mut legend) = (String::new(), vec!["█ available".to_owned(), "░ best so far".to_owned()]);
    for run in columns.chunk_by(|a, b| a.phase == b.phase) {
        let (phase, style) = (run[0].phase, report::style(run[0].phase));
        axis += &format!("{style}{}{style:#}", mark(phase).repeat(run.len()));
        let entry = format!("{style}{}{style:#} {}", mark(phase), report::name(phase));
        if !legend.contains(&entry) {
            legend.push(entry);
        }
    }
    let (start, end) = (format!("{start:.0}"), format!("{end:.0}"));
    let (indent, rest) = (" ".repeat(margin), WIDTH as usize - start.len());
    format!("{chart}{indent} └{axis}\n{indent}  {start}{end:>rest$}\n{indent}  {}\n", legend.join("  "))
}

/// The state at each column's time, with the lowest count since the column before, so that
/// flapping shows however fast it is.
fn columns(samples: &[Sample], start: Timestamp, end: Timestamp) -> Vec<Sample> {
    let mut latest = samples[0];
    let mut samples = samples.iter().copied().peekable();
    let column = |index| {
        let time = start + end.duration_since(start) * index / (WIDTH - 1);
        let mut lowest = u32::MAX;
        while let Some(sample) = samples.next_if(|sample| sample.time <= time) {
            (latest, lowest) = (sample, lowest.min(sample.available));
        }
        let overdue = latest.deadline.is_some_and(|deadline| deadline <= time);
        let phase = if overdue { Phase::Stalled } else { latest.phase };
        Sample { available: lowest.min(latest.available), phase, ..latest }
    };
    (0..WIDTH).map(column).collect()
}

fn mark(phase: Phase) -> &'static str {
    match phase {
        Phase::Progressing => "─",
        Phase::Waiting => "·",
        Phase::Complete => "═",
        Phase::Aborted => "x",
        Phase::Stalled => "!",
    }
}
