//! Differences for people.

use std::fmt::Write;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use rollguard::drift::{Change, Status};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::Compared;
use rollguard_engine::report::{counted, describe, plain, to_yaml};

const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const NOTICE: Style = AnsiColor::Yellow.on_default();
const HEADING: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();

/// Unchanged lines to show around a change inside a long value.
const CONTEXT_LINES: usize = 3;
/// After this long a line diff settles for a coarser answer.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// An object that is in sync appears only if there is something to say about it.
pub fn report(compared: &[Compared], explain: bool) -> String {
    let mut text = Text(String::new());
    for object in compared {
        let comparison = &object.comparison;
        let is_explained = explain && !comparison.ignored.is_empty();
        if comparison.status != Status::InSync || is_explained || !comparison.caveats.is_empty() {
            text.object(object, explain);
        }
    }
    let count = |status| compared.iter().filter(|object| object.comparison.status == status).count();
    let (changed, missing, in_sync) = (count(Status::Changed), count(Status::Missing), count(Status::InSync));
    let objects = counted(compared.len(), "object");
    text.line(Style::new(), &format!("{objects}: {changed} changed, {missing} missing, {in_sync} in sync"));
    text.0
}

struct Text(String);

impl Text {
    fn line(&mut self, style: Style, line: &str) {
        let _ = writeln!(self.0, "{style}{}{style:#}", plain(line));
    }

    fn object(&mut self, Compared { manifest, comparison }: &Compared, explain: bool) {
        let (style, status) = match comparison.status {
            Status::Changed => (NOTICE.bold(), "changed"),
            Status::Missing => (ADDED.bold(), "missing"),
            Status::InSync => (HEADING, "in sync"),
        };
        let place =
            manifest.locate("").map(|position| format!(" ({}:{})", position.file.name, position.line));
        self.line(style, &format!("{status}: {}{}", describe(&comparison.object), place.unwrap_or_default()));
        comparison.changes.iter().for_each(|change| self.change(change));
        for ignored in comparison.ignored.iter().filter(|_| explain) {
            self.line(FAINT, &format!("  = {}: {}", ignored.field, ignored.reason));
        }
        for caveat in &comparison.caveats {
            self.line(NOTICE, &format!("  note: {}", caveat.message));
        }
        self.0.push('\n');
    }

    fn change(&mut self, change: &Change) {
        self.line(HEADING, &format!("  {}", change.field));
        let [old, new] =
            [&change.live, &change.desired].map(|json| json.as_deref().map(lines).unwrap_or_default());
        if old == new {
            // The values are masked.
            old.lines().for_each(|line| self.line(REMOVED, &format!("    - {line}")));
            new.lines().for_each(|line| self.line(ADDED, &format!("    + {line}")));
        } else {
            self.line_diff(&old, &new);
        }
        if !change.taken_from.is_empty() {
            self.line(NOTICE, &format!("    ! taken from {}", change.taken_from.join(" and ")));
        }
    }

    fn line_diff(&mut self, old: &str, new: &str) {
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
        for (number, hunk) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
            if number > 0 {
                self.line(FAINT, "      ...");
            }
            for line in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
                let (style, sign) = match line.tag() {
                    ChangeTag::Delete => (REMOVED, '-'),
                    ChangeTag::Insert => (ADDED, '+'),
                    ChangeTag::Equal => (Style::new(), ' '),
                };
                self.line(style, &format!("    {sign} {}", line.value().trim_end_matches('\n')));
            }
        }
    }
}

/// A value as YAML, in which a string of several lines is a block.
fn lines(json: &str) -> String {
    match serde_json::from_str(json).unwrap_or_else(|_| Value::from(json)) {
        Value::String(text) if text.ends_with('\n') => format!("|\n{text}"),
        Value::String(text) if text.contains('\n') => format!("|-\n{text}\n"),
        value => format!("{}\n", to_yaml(&value).trim_end_matches('\n')),
    }
}
