//! What a watch prints as it goes, and at its end.

use std::collections::HashSet;
use std::io::Write;

use anyhow::Result;
use jiff::Timestamp;
use rollguard::progress::{Phase, Verdict};

use super::board::Release;
use crate::cli::output;
use crate::cli::progress::report;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// One document, when the watch ends
    Json,
    /// One line of JSON for each change
    JsonLines,
}

pub struct Status {
    format: Format,
    /// Whether it waits for one release. That one's end is then the result, and the rest progress.
    is_gate: bool,
    told: HashSet<&'static str>,
}

impl Status {
    pub fn new(format: Format, is_gate: bool) -> Self {
        Self { format, is_gate, told: HashSet::new() }
    }

    /// Prints the verdict if it is news. Of many releases, only a change of verdict or step is.
    pub fn show(&self, release: &mut Release) -> Result<()> {
        let Some(verdict) = &release.verdict else {
            return Ok(());
        };
        let is_news = match &release.shown.replace(verdict.clone()) {
            None => self.is_gate || verdict.phase != Phase::Complete,
            Some(old) if self.is_gate => old.reason != verdict.reason,
            Some(old) => {
                (old.phase, &old.revision, old.step_index, &old.stall_id)
                    != (verdict.phase, &verdict.revision, verdict.step_index, &verdict.stall_id)
            }
        };
        let now = Timestamp::now();
        match self.format {
            _ if !is_news => Ok(()),
            Format::JsonLines => output::verbatim(&report::json_line(now, verdict)?),
            Format::Text if !self.is_gate => output::styled(&report::log_line(now, verdict)),
            Format::Text | Format::Json => {
                // The watch matters more than its commentary.
                let _ = anstream::stderr().write_all(report::log_line(now, verdict).as_bytes());
                Ok(())
            }
        }
    }

    pub fn conclude<'a>(&self, verdicts: impl Iterator<Item = &'a Verdict>) -> Result<()> {
        match self.format {
            Format::Json => output::json(&report::document(verdicts)),
            Format::Text if self.is_gate => {
                output::styled(&verdicts.map(report::summary).collect::<String>())
            }
            Format::Text | Format::JsonLines => Ok(()),
        }
    }

    /// Tells of a lasting handicap, the first time only.
    pub fn note_once(&mut self, handicap: &'static str, cause: &dyn std::fmt::Display) {
        if self.told.insert(handicap) {
            output::note(&format!("{handicap}: {cause}"));
        }
    }
}
