//! What a watch prints as it goes, and at its end.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use jiff::Timestamp;
use rollguard::progress::Verdict;
use rollguard::watch::Observer;

use crate::cli::output;
use crate::cli::progress::account::Explained;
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
    pub format: Format,
    /// Whether it waits for one release. That one's end is then the result, and the rest progress.
    pub is_gate: bool,
    pub time: Option<Timestamp>,
}

impl Observer for Status {
    fn verdict(&mut self, verdict: &Verdict) -> Result<()> {
        let now = self.time.unwrap_or_else(Timestamp::now);
        match self.format {
            Format::JsonLines => output::verbatim(&report::json_line(now, verdict)?),
            Format::Text if !self.is_gate => output::styled(&report::log_line(now, verdict)),
            Format::Text | Format::Json => {
                // The watch matters more than its commentary.
                let _ = anstream::stderr().write_all(report::log_line(now, verdict).as_bytes());
                Ok(())
            }
        }
    }

    fn judged_at(&mut self, time: &str) {
        self.time = time.parse().ok();
    }

    fn note(&mut self, message: &str) {
        output::note(message);
    }
}

impl Status {
    /// `explained` is the account of a gate's one release.
    pub fn conclude(&self, verdicts: &[Verdict], explained: Option<&Explained>) -> Result<()> {
        match (self.format, explained.zip(verdicts.first())) {
            (Format::Json, Some((explained, verdict))) => {
                output::json(&BTreeMap::from([("rollouts", [explained.json(verdict)])]))
            }
            (Format::Json, None) => output::json(&report::document(verdicts.iter())),
            (Format::Text, _) if self.is_gate => {
                let summaries = verdicts.iter().map(report::summary);
                output::styled(&summaries.chain(explained.map(Explained::details)).collect::<String>())
            }
            (Format::Text | Format::JsonLines, _) => Ok(()),
        }
    }
}
