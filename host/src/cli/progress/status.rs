//! What a watch prints as it goes, and at its end.

use std::io::Write;

use anyhow::Result;
use jiff::Timestamp;
use rollguard::progress::Verdict;
use rollguard::watch::Observer;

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
    pub format: Format,
    /// Whether it waits for one release. That one's end is then the result, and the rest progress.
    pub is_gate: bool,
}

impl Observer for Status {
    fn verdict(&mut self, verdict: &Verdict) -> Result<()> {
        let now = Timestamp::now();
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

    fn note(&mut self, message: &str) {
        output::note(message);
    }
}

impl Status {
    pub fn conclude(&self, verdicts: &[Verdict]) -> Result<()> {
        match self.format {
            Format::Json => output::json(&report::document(verdicts.iter())),
            Format::Text if self.is_gate => {
                output::styled(&verdicts.iter().map(report::summary).collect::<String>())
            }
            Format::Text | Format::JsonLines => Ok(()),
        }
    }
}
