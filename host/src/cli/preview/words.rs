//! The sentences that every format of a preview shares. None holds a user's text.

use rollguard::traffic::Release;
use rollguard_engine::preview::{EFFECTS, Preview};
use rollguard_engine::report::{counted, severities};

use crate::cli::traffic::plan::table::duration;

/// What an effect does to one release.
pub fn label(effect: &str) -> &str {
    match effect {
        "starts" => "starts a release",
        "direct" => "changes with no canary",
        "settings" => "affects later releases",
        other => other,
    }
}

/// The whole preview in one line.
pub fn verdict(Preview { touched, report, fixed }: &Preview) -> String {
    let of_effect = |effect: &str| {
        let count = touched.iter().filter(|touched| touched.consequence.effect == effect).count();
        let (one, many) = match effect {
            "refused" => ("is refused", "are refused"),
            "direct" => ("changes with no canary", "change with no canary"),
            "removed" => ("is removed", "are removed"),
            "starts" => ("starts", "start"),
            "created" => ("is created", "are created"),
            _ => ("gets new settings", "get new settings"),
        };
        (count > 0).then(|| format!("{} {}", counted(count, "release"), if count == 1 { one } else { many }))
    };
    let effects: Vec<_> = EFFECTS.into_iter().filter_map(of_effect).collect();
    let lost = touched.iter().map(|touched| touched.consequence.lost_safeguards.len()).sum();
    let skipped = report.skipped.iter().filter(|skip| !skip.is_excluded()).count();
    let untouched = if skipped + report.errors.len() == 0 {
        "No release is touched"
    } else {
        "No release that was checked is touched"
    };
    let sentences = [
        (!report.errors.is_empty())
            .then(|| format!("Incomplete: {}", counted(report.errors.len(), "failure"))),
        Some(if effects.is_empty() { untouched.to_owned() } else { effects.join(", ") }),
        (lost > 0).then(|| format!("{} lost", counted(lost, "safeguard"))),
        Some(
            severities(&report.diagnostics)
                .map_or_else(|| "No new findings".to_owned(), |counts| format!("New: {counts}")),
        ),
        (*fixed > 0).then(|| format!("{} fixed", counted(*fixed, "finding"))),
        (skipped > 0).then(|| format!("Skipped {skipped}")),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(". ") + "."
}

/// Such as `10m+`, where the `+` is a wait that has no set length.
pub fn time(plan: &Release) -> String {
    duration(plan.least_seconds) + if plan.open_ended { "+" } else { "" }
}

/// For a format that lists the lost safeguards by themselves.
pub fn without_safeguards(reason: &str) -> &str {
    reason.split_once("; safeguard lost: ").map_or(reason, |(cause, _)| cause)
}
