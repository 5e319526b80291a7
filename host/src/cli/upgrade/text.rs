//! An upgrade for a terminal.

use std::collections::BTreeMap;

use rollguard::controllers::ArgoRelease;
use rollguard_engine::report::{
    controller_in_words, counted, plain, skips, snippets, with_deployer, without_line_commands,
};
use rollguard_engine::upgrade::{Change, ChangeKind, Upgrade};

/// A change of behaviour may touch every Rollout of a cluster. The JSON names them all.
const MOST_NAMED: usize = 5;

pub fn report(upgrade: &Upgrade, target: &ArgoRelease, colour: bool) -> String {
    let report = &upgrade.report;
    let from = report.controllers.iter().map(|used| format!("From {}\n", plain(&controller_in_words(used))));
    let chart = target.chart.as_ref().map(|chart| format!(" (chart {})", plain(chart))).unwrap_or_default();
    let words = [
        to_change_first(upgrade),
        other_changes(upgrade),
        skips(&report.skipped),
        from.collect(),
        format!("To Argo Rollouts {}{chart}.\n{}\n", target.version, verdict(upgrade)),
    ];
    snippets(&report.diagnostics, colour) + &without_line_commands(&words.concat())
}

/// Each Rollout with a finding above, those that will be rejected first.
fn to_change_first(upgrade: &Upgrade) -> String {
    let mut lines = Vec::new();
    for rollout in &upgrade.rollouts {
        for Change { kind, since, rule, .. } in rollout.changes.iter().filter(|change| is_fault(change)) {
            let what = if *kind == ChangeKind::Rejection { "rejected" } else { "at risk" };
            let (name, rule) = (with_deployer(&rollout.release), rule.as_deref().unwrap_or_default());
            lines.push(format!("  {}: {what} ({rule}, changed in {since})\n", plain(&name)));
        }
    }
    lines.dedup();
    section("Change these first:", &lines)
}

fn other_changes(upgrade: &Upgrade) -> String {
    let mut touched = BTreeMap::<_, Vec<_>>::new();
    for rollout in &upgrade.rollouts {
        for Change { kind, since, description, .. } in
            rollout.changes.iter().filter(|change| !is_fault(change))
        {
            let words = match kind {
                ChangeKind::Fix => format!("No longer a fault (changed in {since}): {description}"),
                _ => description.clone(),
            };
            touched.entry((*kind, words)).or_default().push(with_deployer(&rollout.release));
        }
    }
    let entry = |((_, words), mut names): ((ChangeKind, String), Vec<String>)| {
        names.dedup();
        let more = names.split_off(names.len().min(MOST_NAMED)).len();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        format!("  {}\n    {}{more}\n", plain(&words), plain(&names.join(", ")))
    };
    section("Also different:", &Vec::from_iter(touched.into_iter().map(entry)))
}

fn is_fault(change: &Change) -> bool {
    matches!(change.kind, ChangeKind::Rejection | ChangeKind::Finding)
}

fn section(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() { String::new() } else { format!("{heading}\n{}\n", lines.concat()) }
}

fn verdict(Upgrade { report, rollouts }: &Upgrade) -> String {
    let with_effect = |effect| rollouts.iter().filter(|rollout| rollout.effect() == effect).count();
    let effects = [
        (with_effect("rejected"), "will be rejected"),
        (with_effect("changed"), "will behave differently"),
        (with_effect("unknown"), "could not be fully checked"),
    ];
    let effects = effects.into_iter().filter(|(count, _)| *count > 0);
    let effects = Vec::from_iter(effects.map(|(count, words)| format!("{count} {words}")));
    let mut line = match (rollouts.len(), effects.is_empty()) {
        (0, _) => "There is no Rollout to check.".to_owned(),
        (count, true) => format!("Checked {}: no change found.", counted(count, "Rollout")),
        (count, false) => format!("Checked {}: {}.", counted(count, "Rollout"), effects.join(", ")),
    };
    let faulty = rollouts.iter().filter(|rollout| rollout.remaining_errors > 0).count();
    let skipped = report.skipped.iter().filter(|skip| !skip.is_excluded()).count();
    let parts = [
        (faulty, format!(" `rollguard check` finds errors in {faulty} with or without the upgrade.")),
        (skipped, format!(" Skipped {skipped}.")),
        (report.errors.len(), format!(" Incomplete: {}.", counted(report.errors.len(), "failure"))),
    ];
    line.extend(parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words));
    line
}
