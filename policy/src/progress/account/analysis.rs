//! What the AnalysisRuns and Experiments of a release measured.

use crate::model::rollout::POD_HASH_LABEL;
use crate::model::{Kind, Node, Object};
use crate::progress::fields::{count, created_at};
use crate::progress::standing::Standing;
use crate::progress::words::in_brackets;

const RUNS_IN_STATUS: [&str; 4] = [
    "canary.currentStepAnalysisRunStatus",
    "canary.currentBackgroundAnalysisRunStatus",
    "blueGreen.prePromotionAnalysisRunStatus",
    "blueGreen.postPromotionAnalysisRunStatus",
];

/// The runs and Experiments that bear on a Rollout now.
pub(super) struct Runs<'a> {
    objects: Vec<Object<'a>>,
    /// What the Rollout's status says of those that were not given.
    missing: Vec<Node<'a>>,
}

impl<'a> Runs<'a> {
    pub fn of(Standing { release, .. }: &Standing<'a>, related: &[Object<'a>]) -> Self {
        let rollout = release.workload;
        let find = |kind, name: Node| {
            related
                .iter()
                .copied()
                .find(|it| name.text().is_some_and(|name| it.is_named(kind, rollout.namespace(), name)))
        };
        let mut runs = Self { objects: Vec::new(), missing: Vec::new() };
        for named in RUNS_IN_STATUS.into_iter().filter_map(|path| rollout.status().at(path).present()) {
            match find(Kind::ANALYSIS_RUN, named.get("name")) {
                Some(run) => runs.objects.push(run),
                None => runs.missing.push(named),
            }
        }
        runs.objects.extend(find(Kind::EXPERIMENT, rollout.at("status.canary.currentExperiment")));
        // After an abort the status may no longer name the run that caused it.
        if release.is_aborted && runs.failed().next().is_none() {
            let is_its_own = |it: &&Object| {
                let mut owners = it.at("metadata.ownerReferences").items();
                (it.is(Kind::ANALYSIS_RUN) || it.is(Kind::EXPERIMENT))
                    && it.namespace().may_be(rollout.namespace())
                    && owners.any(|owner| owner.get("name").str() == Some(rollout.name()))
                    && it.label(POD_HASH_LABEL).text().is_none_or(|hash| hash == release.revision)
            };
            let failed = related.iter().filter(is_its_own).filter(|it| is_bad(it.at("status.phase")));
            runs.objects.extend(failed.max_by_key(|it| created_at(**it)));
        }
        let of_experiments = runs.objects.iter().flat_map(|it| it.at("status.analysisRuns").items());
        let of_experiments: Vec<_> =
            of_experiments.filter_map(|run| find(Kind::ANALYSIS_RUN, run.get("analysisRun"))).collect();
        runs.objects.extend(of_experiments);
        runs.objects.retain(|it| it.at("status.phase").str() != Some("Successful"));
        runs.missing.retain(|it| it.get("status").str() != Some("Successful"));
        runs
    }

    /// The kind and the name of each that has failed, or could not decide.
    pub fn failed(&self) -> impl Iterator<Item = (Kind<'a>, &'a str)> {
        let given =
            self.objects.iter().filter(|it| is_bad(it.at("status.phase"))).map(|it| (it.kind(), it.name()));
        let missing = self.missing.iter().filter(|it| is_bad(it.get("status")));
        given.chain(missing.filter_map(|it| Some((Kind::ANALYSIS_RUN, it.get("name").text()?))))
    }

    pub fn describe(&self) -> Vec<String> {
        let heading = |kind: &str, name: &str, phase: Node, message: Node| {
            format!("{kind} {name} is {}{}", phase.text().unwrap_or("Pending"), in_brackets(message.text()))
        };
        let mut lines = Vec::new();
        for run in &self.objects {
            lines.push(heading(
                run.kind().name,
                run.name(),
                run.at("status.phase"),
                run.at("status.message"),
            ));
            let results = run.at("status.metricResults").items();
            let open = results.filter(|result| result.get("phase").str() != Some("Successful"));
            lines.extend(open.filter_map(|result| metric(*run, result)));
        }
        lines.extend(self.missing.iter().map(|run| {
            let name = run.get("name").str().unwrap_or_default();
            heading(Kind::ANALYSIS_RUN.name, name, run.get("status"), run.get("message"))
        }));
        lines
    }
}

fn is_bad(phase: Node) -> bool {
    matches!(phase.str(), Some("Failed" | "Error" | "Inconclusive"))
}

/// The last bad measurement, or else the last, beside the conditions that it was held to.
fn metric(run: Object, result: Node) -> Option<String> {
    let name = result.get("name").text()?;
    let measurements = result.get("measurements").items();
    let measurement =
        measurements.clone().filter(|it| is_bad(it.get("phase"))).last().or(measurements.last());
    let said = |key| measurement.and_then(|measurement| measurement.get(key).present());
    let mut parts = Vec::from_iter(said("value").map(|value| format!("measured {value}")));
    parts.extend(said("message").or(result.get("message").present()).map(|message| message.to_string()));
    let metric = run.at("spec.metrics").items().find(|metric| metric.get("name").str() == Some(name));
    for key in ["successCondition", "failureCondition"] {
        parts.extend(
            metric.and_then(|metric| metric.get(key).text()).map(|text| format!("{key} `{}`", text.trim())),
        );
    }
    for (key, what) in [("failed", "failed"), ("inconclusive", "inconclusive"), ("error", "with errors")] {
        let times = Some(count(result.get(key))).filter(|times| *times > 0);
        parts.extend(times.map(|times| format!("{times} {what}")));
    }
    let dry_run = if result.get("dryRun").is_true() { " (dry run)" } else { "" };
    (!parts.is_empty()).then(|| format!("metric {name}{dry_run}: {}", parts.join(", ")))
}
