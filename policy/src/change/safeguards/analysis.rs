//! The analyses and metrics of a Rollout that go, or get easier to pass.

use super::{Losses, threshold};
use crate::model::analysis::{Arguments, Call, Count, Metric, Run, TemplateRef, pattern};
use crate::model::{Given, Node};

/// Each analysis of the Rollout that is the subject of `given`.
pub(in crate::change) fn runs<'a>(given: &Given<'a>) -> Vec<Run<'a>> {
    let find = |reference: TemplateRef<'a>| {
        let (kind, namespace) = reference.scope(given.subject().namespace());
        given.find(kind, namespace, reference.name().text()?)
    };
    Call::all(given.subject()).into_iter().map(|call| Run::resolve(call, &find)).collect()
}

/// One metric of one run.
struct Measured<'a, 'r> {
    metric: Metric<'a, 'r>,
    /// The `templateName` in the Rollout that leads to it.
    via: Node<'a>,
    /// The entry of `dryRun` that covers it.
    dry_run: Option<Node<'a>>,
}

pub(super) fn compare<'a>(before: &Given<'a>, after: &Given<'a>, lost: &mut Losses) {
    let with_arguments = |given| Vec::from_iter(runs(given).into_iter().map(|run| (run.arguments(), run)));
    let (old_runs, new_runs) = (with_arguments(before), with_arguments(after));
    let (old, mut new) = (measured(&old_runs), measured(&new_runs));
    let is_all_known = new_runs.iter().all(|(_, run)| run.complete);

    let mut gone = Vec::new();
    for earlier in &old {
        let mut namesakes =
            new.iter().enumerate().filter(|(_, later)| later.metric.name() == earlier.metric.name());
        // An unchanged one first, so that to delete one of two analyses does not pair the wrong ones.
        let unchanged = namesakes.clone().find(|(_, later)| weakenings(earlier, later).is_empty());
        match unchanged.or_else(|| namesakes.next()).map(|(index, _)| index) {
            Some(index) => {
                for (at, how) in weakenings(earlier, &new.remove(index)) {
                    lost.add(at, format!("metric `{}` {how}", earlier.metric.name()));
                }
            }
            None => gone.push(earlier),
        }
    }

    let mut still_called = called(&new_runs);
    for name in called(&old_runs) {
        let mut missing = gone.iter().filter(|metric| metric.via.is(name)).peekable();
        if let Some(index) = still_called.iter().position(|later| later.str() == name.str()) {
            still_called.remove(index);
            for Measured { metric, .. } in missing.filter(|_| is_all_known) {
                lost.add(
                    metric.node,
                    format!("metric `{}` of {} is removed", metric.name(), metric.node.object()),
                );
            }
        } else if missing.peek().is_some() || !old.iter().any(|metric| metric.via.is(name)) {
            lost.add(name, format!("an analysis with the template `{name}` is removed"));
        }
    }
}

fn called<'a>(runs: &[(Arguments<'a>, Run<'a>)]) -> Vec<Node<'a>> {
    runs.iter().flat_map(|(_, run)| run.call.templates()).map(TemplateRef::name).collect()
}

fn measured<'a, 'r>(runs: &'r [(Arguments<'a>, Run<'a>)]) -> Vec<Measured<'a, 'r>> {
    let mut all = Vec::new();
    for (arguments, run) in runs {
        let dry_runs = run.metric_patterns("dryRun");
        for (via, node) in run.merged("metrics") {
            let metric = Metric { node, arguments };
            let covers = |entry: &Node| {
                entry.str().is_some_and(|text| {
                    text == metric.name() || pattern::matches(text, metric.name()) == Some(true)
                })
            };
            all.push(Measured { metric, via, dry_run: dry_runs.iter().copied().find(covers) });
        }
    }
    all
}

/// Each way in which a metric gets easier to pass, with its field.
fn weakenings<'a>(earlier: &Measured<'a, '_>, later: &Measured<'a, '_>) -> Vec<(Node<'a>, String)> {
    let (old, new) = (earlier.metric, later.metric);
    let mut found = Vec::new();
    if let (None, Some(entry)) = (earlier.dry_run, later.dry_run) {
        found.push((entry, "becomes a dry run, which cannot fail a release".to_owned()));
    }
    for (key, default) in [("failureLimit", 0), ("inconclusiveLimit", 0), ("consecutiveErrorLimit", 4)] {
        let limit = |metric: Metric<'a, '_>| {
            if metric.node.get(key).exists() { metric.number(key) } else { Some(default) }
        };
        match limit(old).zip(limit(new)) {
            Some((0.., ..0)) => found.push((old.node.get(key), format!("has its `{key}` switched off"))),
            Some((was @ 0.., is)) if is > was => {
                found.push((old.node.get(key), format!("has its `{key}` raised from {was} to {is}")));
            }
            _ => {}
        }
    }
    match old.count().zip(new.count()) {
        Some((Count::Exactly(was), Count::Exactly(is))) if is < was => {
            found.push((old.node.get("count"), format!("has its `count` lowered from {was} to {is}")));
        }
        _ => {}
    }
    let has_condition = |metric: Metric| {
        ["successCondition", "failureCondition"].iter().any(|key| metric.node.get(key).text().is_some())
    };
    if has_condition(old) && !has_condition(new) {
        found.push((old.node, "loses its conditions".to_owned()));
    }
    for (key, passes_if_met) in [("successCondition", true), ("failureCondition", false)] {
        let texts = old.text(key).zip(new.text(key));
        if let Some((was, is)) = texts.and_then(|(was, is)| threshold::moved(&was, &is, passes_if_met)) {
            found.push((
                old.node.get(key),
                format!("has the bound of its `{key}` loosened from {was} to {is}"),
            ));
        }
    }
    found
}
