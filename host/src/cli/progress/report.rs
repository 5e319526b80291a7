//! Verdicts as text and as JSON.

use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use rollguard::progress::{Phase, Verdict};
use serde::Serialize;

use rollguard_engine::report::{JsonObject, describe, inert, plain};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct JsonVerdict<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<Timestamp>,
    object: JsonObject<'a>,
    verdict: &'a str,
    since: Option<&'a str>,
    reason: &'a str,
    deadline: Option<&'a str>,
    last_progress: &'a str,
    revision: &'a str,
    step_index: Option<u32>,
    available_pods: u32,
    best_pods: u32,
    wanted_pods: u32,
}

impl<'a> JsonVerdict<'a> {
    pub fn new(time: Option<Timestamp>, verdict: &'a Verdict) -> Self {
        Self {
            time,
            object: (&verdict.object).into(),
            verdict: name(verdict.phase),
            since: verdict.since.as_deref(),
            reason: &verdict.reason,
            deadline: verdict.deadline.as_deref(),
            last_progress: &verdict.last_progress,
            revision: &verdict.revision,
            step_index: verdict.step_index,
            available_pods: verdict.available_pods,
            best_pods: verdict.best_pods,
            wanted_pods: verdict.wanted_pods,
        }
    }
}

/// `--format json`.
pub fn document<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> impl Serialize {
    BTreeMap::from([(
        "rollouts",
        verdicts.map(|verdict| JsonVerdict::new(None, verdict)).collect::<Vec<_>>(),
    )])
}

/// One line of `--format json-lines`.
pub fn json_line(time: Timestamp, verdict: &Verdict) -> serde_json::Result<String> {
    Ok(inert(&serde_json::to_string(&JsonVerdict::new(Some(time), verdict))?) + "\n")
}

/// One line of a running log.
pub fn log_line(time: Timestamp, verdict: &Verdict) -> String {
    format!("{time:.0} {}: {}\n", heading(verdict), plain(&verdict.reason))
}

/// The verdict, and under it each piece of evidence.
pub fn summary(verdict: &Verdict) -> String {
    let mut text = heading(verdict);
    // What is in brackets is a quotation, which stays whole.
    let mut open = 0;
    for piece in plain(&verdict.reason).split("; ") {
        text += if open > 0 { "; " } else { "\n  " };
        text += piece;
        open = (open + piece.matches('(').count()).saturating_sub(piece.matches(')').count());
    }
    text + "\n"
}

pub fn name(phase: Phase) -> &'static str {
    match phase {
        Phase::Progressing => "progressing",
        Phase::Waiting => "waiting",
        Phase::Complete => "complete",
        Phase::Aborted => "aborted",
        Phase::Stalled => "stalled",
    }
}

pub fn style(phase: Phase) -> Style {
    let colour = match phase {
        Phase::Progressing => AnsiColor::Cyan,
        Phase::Waiting => AnsiColor::Yellow,
        Phase::Complete => AnsiColor::Green,
        Phase::Aborted | Phase::Stalled => AnsiColor::Red,
    };
    colour.on_default()
}

fn heading(verdict: &Verdict) -> String {
    let (object, style) = (describe(&verdict.object), style(verdict.phase).bold());
    let since = verdict.since.as_ref().map(|since| format!(" since {since}")).unwrap_or_default();
    format!("{} is {style}{}{style:#}{since}", plain(&object), name(verdict.phase))
}
