use super::runs;
use crate::model::analysis::{Call, Metric, Role, Run};
use crate::model::duration::{self, in_words};
use crate::rules::prelude::*;
use crate::wording::counted;

pub(super) const RULE: Rule = Rule {
    id: "analysis/misses-release",
    severity: Severity::Warning,
    summary: "A background analysis does not watch the canary steps",
    why: "A background analysis starts at `startingStep`, counted from 0. At promotion it is stopped and \
          counts as a success. It protects nothing if:\n\n\
          - it starts after the last step\n\
          - the pauses end before it can fail\n\
          - it measures only once, before the canary has served a request",
    bad: "
analysis:
  startingStep: 2
steps:
  - setWeight: 20
  - pause: {duration: 10m}
",
    good: "
analysis:
  startingStep: 1
steps:
  - setWeight: 20
  - pause: {duration: 10m}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(node) = canary.0.get("analysis").present() else { return };
    let (start, steps) = (node.get("startingStep"), canary.steps().count());
    let skipped = usize::try_from(start.int().unwrap_or(0).max(0)).unwrap_or(usize::MAX);
    if steps == 0 {
        return;
    }
    if skipped >= steps {
        let effect = if skipped == steps { "starts only after the last one" } else { "never starts" };
        cx.report(
            start,
            format!(
                "`startingStep` is {start} and the canary has {}, so the analysis {effect}",
                counted(steps, "step")
            ),
            format!("steps are counted from 0: use {} or less", steps - 1),
        );
        return;
    }
    let run = runs::of(Call { node, role: Role::Background }, cx);
    check_metrics(&run, skipped, total_pause(canary.steps().skip(skipped)), cx);
}

fn check_metrics(run: &Run, skipped: usize, paused: Option<u64>, cx: &mut Context) {
    let arguments = &run.arguments();
    for (via, node) in run.merged("metrics") {
        let (metric, name) = (Metric { node, arguments }, node.get("name"));
        let needed = metric.seconds_until_failure().and_then(|seconds| u64::try_from(seconds).ok());
        if let Some((paused, needed)) = paused.zip(needed).filter(|(paused, needed)| needed > paused) {
            let (paused, needed) = (in_words(paused), in_words(needed));
            cx.report(
                via,
                format!(
                    "metric `{name}` needs {needed} to fail and the pauses last {paused}, so a bad \
                     version can be promoted first"
                ),
                "lengthen the pauses, or lower `initialDelay`, `interval` or `failureLimit`",
            )
            .related(name, format!("cannot fail before {needed}"));
        } else if skipped == 0
            && metric.is_query()
            && !metric.repeats()
            && metric.seconds("initialDelay") == Some(0)
        {
            cx.report(
                via,
                format!(
                    "metric `{name}` is measured only once, at the start, so it never sees the canary's \
                     traffic"
                ),
                "give it an `interval`, or run the template as a step after a pause",
            )
            .related(name, "has no `interval`");
        }
    }
}

/// The seconds that the steps pause for, unless one of them takes an unknown time.
fn total_pause<'a>(mut steps: impl Iterator<Item = Node<'a>>) -> Option<u64> {
    steps.try_fold(0_u64, |total, step| match step.get("pause").present() {
        Some(pause) => total.checked_add(duration::pause_seconds(pause.get("duration"))?.try_into().ok()?),
        None => {
            ["analysis", "experiment", "plugin"].iter().all(|kind| !step.get(kind).exists()).then_some(total)
        }
    })
}
