//! Tells the caller what is news.

use std::collections::HashSet;
use std::fmt::Display;

use anyhow::Result;
use rollguard_runtime::progress::{Phase, Verdict};

use crate::release::Release;

/// Hears what a watch learns as it goes.
pub trait Observer: Send {
    /// A release has a new verdict.
    ///
    /// # Errors
    ///
    /// An error ends the watch.
    fn verdict(&mut self, verdict: &Verdict) -> Result<()>;

    /// When the next verdict was reached, in RFC 3339 and by the API server's clock.
    fn judged_at(&mut self, _time: &str) {}

    /// Something that the watch goes on in spite of, such as a missing permission.
    fn note(&mut self, message: &str);
}

pub(crate) struct Teller<'a> {
    observer: &'a mut dyn Observer,
    /// Whether it waits for one release, whose every change is then news.
    is_gate: bool,
    told: HashSet<&'static str>,
}

impl<'a> Teller<'a> {
    pub fn new(observer: &'a mut dyn Observer, is_gate: bool) -> Self {
        Self { observer, is_gate, told: HashSet::new() }
    }

    /// Passes on the verdict if it is news. Of many releases, only a change of verdict or step is.
    pub fn show(&mut self, release: &mut Release) -> Result<()> {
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
        if !is_news {
            return Ok(());
        }
        self.observer.judged_at(&release.judged_at.to_string());
        self.observer.verdict(verdict)
    }

    pub fn note(&mut self, message: &str) {
        self.observer.note(message);
    }

    /// Tells of a lasting handicap, the first time only.
    pub fn note_once(&mut self, handicap: &'static str, cause: &dyn Display) {
        if self.told.insert(handicap) {
            self.note(&format!("{handicap}: {cause}"));
        }
    }
}
