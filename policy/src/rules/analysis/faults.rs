//! Runs a check of one metric wherever that metric is written or given its arguments.

use super::runs;
use crate::model::analysis::{Arguments, Metric};
use crate::model::duration::{advice, respelled, seconds};
use crate::rules::prelude::*;

/// A fault in a metric, not yet reported.
pub struct Fault<'a> {
    field: Node<'a>,
    message: String,
    help: String,
    severity: Severity,
    repair: Option<String>,
}

#[derive(Default)]
pub struct Faults<'a>(Vec<Fault<'a>>);

impl<'a> Faults<'a> {
    pub fn add(
        &mut self,
        field: Node<'a>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Fault<'a> {
        self.0.push_mut(Fault {
            field,
            message: message.into(),
            help: help.into(),
            severity: Severity::Error,
            repair: None,
        })
    }

    /// Adds a fault if the field at `path` is set and is not a duration.
    pub fn require_duration(&mut self, metric: Metric<'a, '_>, path: &'a str) {
        if let Some(text) = metric.text(path).filter(|text| !text.is_empty() && seconds(text).is_none()) {
            let field = metric.node.at(path);
            let message = format!(
                "`{}` of metric `{}` is not a duration, {ERRORS}",
                field.key().unwrap_or(path),
                metric.name()
            );
            self.add(field, message, advice(&text)).repair = respelled(&text);
        }
    }
}

impl Fault<'_> {
    pub fn lower_to_warning(&mut self) {
        self.severity = Severity::Warning;
    }

    pub fn lower_to_note(&mut self) {
        self.severity = Severity::Note;
    }
}

/// Ends a message about a metric that cannot be measured.
pub const ERRORS: &str = "so every run ends in an error, which aborts the release";

type Check = for<'a> fn(Metric<'a, '_>, &mut Faults<'a>, &Context);

/// Reports what `check` finds in the subject's own metrics, and what it finds in those that the
/// subject calls only once their arguments are filled in.
pub fn report<'a>(subject: Object<'a>, cx: &mut Context<'a>, check: Check) {
    let find = |node, arguments: &Arguments<'a>, cx: &Context| {
        let mut faults = Faults::default();
        check(Metric { node, arguments }, &mut faults, cx);
        faults.0
    };
    // A template's defaults may be overridden, but an AnalysisRun's values are final.
    let own =
        Arguments::from_args(subject.at("spec.args").items().filter(|_| subject.is(Kind::ANALYSIS_RUN)));
    for metric in subject.at("spec.metrics").items().filter(|metric| metric.is_map()) {
        for fault in find(metric, &own, cx) {
            let report = cx.report(fault.field, fault.message, fault.help).severity(fault.severity);
            if let Some(value) =
                fault.repair.filter(|_| fault.field.str().is_none_or(|text| !text.contains("{{")))
            {
                report.fix_by_setting(fault.field, value);
            }
        }
    }
    for run in runs::all(subject, cx) {
        let arguments = run.arguments();
        for (via, metric) in run.merged("metrics") {
            let mut faults = find(metric, &arguments, cx);
            if !faults.is_empty() {
                let inherent = find(metric, &Arguments::default(), cx);
                faults.retain(|fault| !inherent.iter().any(|other| other.field.is(fault.field)));
            }
            for fault in faults {
                cx.report(via, format!("with these arguments, {}", fault.message), fault.help)
                    .related(fault.field, "in this template")
                    .severity(fault.severity);
            }
        }
    }
}
