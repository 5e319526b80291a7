use super::runs;
use crate::model::analysis::placeholder::{Piece, pieces};
use crate::model::analysis::{Arguments, Count, Metric, Role};
use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;

pub(super) const RULE: Rule = Rule {
    id: "analysis/runs-forever",
    severity: Severity::Error,
    summary: "A step or a promotion waits for a metric that never ends",
    why: "A metric with an `interval` and no `count` runs until it is stopped. Only a background analysis \
          may do that. Anywhere else, Argo Rollouts marks the Rollout `InvalidSpec`.\n\n\
          It validates `count` with the template's defaults. So an argument that sets `count` needs a \
          default.",
    bad: "
interval: 1m
",
    good: "
interval: 1m
count: 5
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for run in runs::all(subject, cx).iter().filter(|run| run.call.role == Role::Gate) {
        let passed = run.arguments();
        for (via, template) in &run.templates {
            let defaults = Arguments::from_args(template.at("spec.args").items());
            for node in template.at("spec.metrics").items().filter(|node| !has_slip(*node, "count")) {
                let (as_run, as_validated) =
                    (Metric { node, arguments: &passed }, Metric { node, arguments: &defaults });
                let (count, name) = (node.get("count"), as_run.name());
                let is_rejected = as_validated.count() == Some(Count::Endless)
                    || as_run.repeats() && lacks_default(count, *template);
                if as_run.count() == Some(Count::Endless) {
                    let effect = if is_rejected { REJECTED } else { "so the release waits for it forever" };
                    cx.report(
                        *via,
                        format!("metric `{name}` of {template} never ends, {effect}"),
                        "give the metric a `count`, or use the template as a background analysis",
                    )
                    .related(node.get("interval"), "repeats with no `count`");
                } else if is_rejected && cx.argo_has(Behaviour::CountFromDefaults) {
                    cx.report(
                        *via,
                        format!(
                            "the default `count` of metric `{name}` in {template} never ends, {REJECTED}"
                        ),
                        "give the argument a default above 0 in the template",
                    )
                    .related(count, "validated with the template's defaults only");
                }
            }
        }
    }
}

/// Whether `count` is an argument that the template declares without a value.
fn lacks_default(count: Node, template: Object) -> bool {
    let Some(Piece::Placeholder(tag)) = pieces(count.str().unwrap_or_default()).next() else { return false };
    template
        .at("spec.args")
        .items()
        .any(|arg| arg.get("name").str() == tag.strip_prefix("args.") && !arg.get("value").exists())
}
