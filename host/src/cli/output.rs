//! Standard output and standard error.

use std::io::{self, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use rollguard_engine::Live;
use serde::Serialize;

use super::Outcome;
use rollguard_engine::report::{inert, plain, without_line_commands};

/// Whether styles written to standard output will be shown.
pub fn has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Prints text for people. Styles are stripped unless standard output is a terminal.
pub fn styled(text: &str) -> Result<()> {
    write(anstream::stdout().lock(), &without_line_commands(text))
}

/// Prints text for programs, byte for byte.
pub fn verbatim(text: &str) -> Result<()> {
    write(io::stdout().lock(), text)
}

/// Prints one JSON document.
pub fn json(value: &impl Serialize) -> Result<()> {
    verbatim(&(inert(&serde_json::to_string_pretty(value)?) + "\n"))
}

/// Tells the user of something that does not change the outcome.
pub fn note(message: &str) {
    tell("note", AnsiColor::Green.on_default(), message);
}

/// Tells what a command has had to do without in the live state.
pub fn live_notes(live: Option<&Live>) {
    live.map(Live::notes).iter().flatten().for_each(|message| note(message));
}

/// The answers that there are, and the outcome of printing why the others are missing.
pub fn answered<T>(results: Vec<Result<T>>) -> (Vec<T>, Outcome) {
    let mut errors = Vec::new();
    let answers =
        results.into_iter().filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect();
    (answers, failures(&errors))
}

/// Prints what could not be done. The outcome is clean if there is nothing.
pub fn failures(errors: &[anyhow::Error]) -> Outcome {
    for error in errors {
        tell("error", AnsiColor::Red.on_default(), &format!("{error:#}"));
    }
    if errors.is_empty() { Outcome::Clean } else { Outcome::Failed }
}

fn tell(level: &str, style: Style, message: &str) {
    let style = style.bold();
    // There is nowhere left to report a failure to write to standard error.
    let _ = writeln!(anstream::stderr(), "{style}{level}{style:#}: {}", plain(message));
}

fn write(mut stream: impl Write, text: &str) -> Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}
