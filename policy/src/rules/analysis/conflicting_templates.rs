use std::collections::BTreeMap;

use super::runs;
use crate::model::analysis::Run;
use crate::rules::prelude::*;
use crate::rules::rollout::shared::repeats;

pub(super) const RULE: Rule = Rule {
    id: "analysis/conflicting-templates",
    severity: Severity::Error,
    summary: "The templates of one analysis cannot be merged",
    why: "Argo Rollouts merges all templates of an analysis into one AnalysisRun, including nested \
          templates. The merge fails on:\n\n\
          - two metrics with the same name\n\
          - two different defaults for one argument, even if you pass a value\n\
          - two `dryRun` or `measurementRetention` entries for the same name",
    bad: "
# The analysis also uses http-errors, which has a metric called errors.
kind: AnalysisTemplate
metadata: {name: grpc-errors}
spec:
  metrics:
    - {name: errors, provider: {web: {url: 'http://stats/grpc'}}}
",
    good: "
kind: AnalysisTemplate
metadata: {name: grpc-errors}
spec:
  metrics:
    - {name: grpc-errors, provider: {web: {url: 'http://stats/grpc'}}}
",
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for run in runs::all(subject, cx) {
        let mut report = |(first, again): (Node, Node), fault: String, help: &str| {
            cx.report(run.call.node, format!("{fault}, {}", run.call.refusal()), help)
                .related(first, "the first")
                .related(again, "the second");
        };
        let names = run.merged("metrics").into_iter().map(|(_, metric)| metric.get("name"));
        // A repeat within one template is reported on that template.
        for (first, again) in repeats(names)
            .into_iter()
            .filter(|(first, again)| first.object().number() != again.object().number())
        {
            let fault = format!("{} and {} both have a metric `{again}`", first.object(), again.object());
            report((first, again), fault, "rename one of the metrics");
        }
        for (first, again) in differing_defaults(&run) {
            let fault = format!("argument `{}` has two different defaults", again.parent().get("name"));
            report((first, again), fault, "give it one default, or none and pass the value");
        }
        for list in ["dryRun", "measurementRetention"] {
            for pair in repeats(run.metric_patterns(list)) {
                report(pair, format!("`{list}` has two entries for `{}`", pair.1), "remove one");
            }
        }
    }
}

fn differing_defaults<'a>(run: &Run<'a>) -> Vec<(Node<'a>, Node<'a>)> {
    let mut defaults = BTreeMap::new();
    let differing = |(_, arg): (Node<'a>, Node<'a>)| {
        let value = arg.get("value").present()?;
        let first = *defaults.entry(arg.get("name").text()?).or_insert(value);
        (first.str() != value.str()).then_some((first, value))
    };
    run.merged("args").into_iter().filter_map(differing).collect()
}
