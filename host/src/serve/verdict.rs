//! What was decided, and the words for it.

use std::collections::HashSet;

use rollguard::ObjectId;
use rollguard::validate::Severity;

use super::failure::Failure;
use crate::check::Diagnostic;
use crate::report::plain;

/// Past either limit the API server may cut warnings short or drop them.
const WARNING_CHARACTERS: usize = 256;
const ALL_WARNINGS_CHARACTERS: usize = 4096;

const DENIAL_CHARACTERS: usize = 1024;
const ALL_DENIALS_CHARACTERS: usize = 8192;

#[derive(Default)]
pub struct Verdict {
    /// Those that deny the request come first, then the rest with the most severe first.
    pub diagnostics: Vec<Diagnostic>,
    denying: usize,
    /// The object of the request, which messages need not name.
    pub subject: Option<ObjectId>,
    /// Why nothing could be judged.
    pub failure: Option<Failure>,
    fails_closed: bool,
}

impl Verdict {
    pub fn new(mut denying: Vec<Diagnostic>, mut others: Vec<Diagnostic>) -> Self {
        // Two subjects can find the same fault in an object that they share.
        let mut seen = HashSet::new();
        for diagnostics in [&mut denying, &mut others] {
            diagnostics.retain(|found| {
                let Diagnostic { rule, message, place, .. } = found;
                seen.insert((place.manifest.to_string(), place.path.clone(), rule.clone(), message.clone()))
            });
        }
        others.sort_by_key(|found| (found.severity != Severity::Error, found.severity == Severity::Note));
        let count = denying.len();
        denying.append(&mut others);
        Self { diagnostics: denying, denying: count, ..Self::default() }
    }

    pub fn failed(failure: Failure, fails_closed: bool) -> Self {
        Self { failure: Some(failure), fails_closed, ..Self::default() }
    }

    pub fn is_allowed(&self) -> bool {
        self.denying == 0 && !self.fails_closed
    }

    /// For metrics and logs.
    pub fn decision(&self) -> &'static str {
        match (self.is_allowed(), self.failure.is_some()) {
            (true, true) => "failed-open",
            (false, true) => "failed-closed",
            (false, false) => "denied",
            (true, false) if self.warned().next().is_some() => "warned",
            (true, false) => "allowed",
        }
    }

    pub fn denied(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics[..self.denying].iter()
    }

    pub fn warned(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics[self.denying..].iter().filter(|found| found.severity != Severity::Note)
    }

    /// The reasons for a denial, each with what to do about it.
    pub fn denials(&self) -> Vec<String> {
        let lines = self.denied().map(|found| match found.help.as_str() {
            "" => in_one_line(found, self.subject.as_ref()),
            help => format!("{}; help: {}", in_one_line(found, self.subject.as_ref()), plain(help)),
        });
        let lines = self.apology().filter(|_| self.fails_closed).into_iter().chain(lines);
        within(lines.collect(), DENIAL_CHARACTERS, ALL_DENIALS_CHARACTERS)
    }

    pub fn warnings(&self) -> Vec<String> {
        let lines = self.warned().map(|found| in_one_line(found, self.subject.as_ref()));
        let lines = self.apology().filter(|_| !self.fails_closed).into_iter().chain(lines);
        within(lines.collect(), WARNING_CHARACTERS, ALL_WARNINGS_CHARACTERS)
    }

    fn apology(&self) -> Option<String> {
        let failure = self.failure.as_ref()?;
        Some(format!("rollguard could not check this: {}", plain(&failure.to_string())))
    }
}

/// The rule, the message and the place, in the order in which they can least be spared.
pub fn in_one_line(diagnostic: &Diagnostic, subject: Option<&ObjectId>) -> String {
    let Diagnostic { rule, message, place, .. } = diagnostic;
    let line = match place.path.as_str() {
        "" => format!("{rule}: {message} (in {})", place.manifest),
        path if subject == Some(&place.manifest.id) => format!("{rule}: {message} (at {path})"),
        path => format!("{rule}: {message} (in {} at {path})", place.manifest),
    };
    plain(&line).into_owned()
}

/// Shortens each line to `each` characters, and counts those that do not fit in `total`.
fn within(lines: Vec<String>, each: usize, total: usize) -> Vec<String> {
    const ROOM_FOR_THE_COUNT: usize = 64;
    let (count, mut room) = (lines.len(), total - ROOM_FOR_THE_COUNT);
    let mut kept = Vec::new();
    for mut line in lines {
        if line.chars().count() > each {
            line = line.chars().take(each - 3).chain("...".chars()).collect();
        }
        let Some(left) = room.checked_sub(line.chars().count()) else {
            kept.push(format!("and {} more; `rollguard check` shows all", count - kept.len()));
            break;
        };
        room = left;
        kept.push(line);
    }
    kept
}
