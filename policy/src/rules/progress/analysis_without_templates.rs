use crate::model::analysis::{Call, Role};
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;

pub(super) const RULE: Rule = Rule {
    id: "progress/analysis-without-templates",
    severity: Severity::Error,
    summary: "An analysis names no templates",
    why: "Argo Rollouts starts no AnalysisRun. A step or a promotion still waits for one, so the release \
          hangs. A background analysis is skipped.",
    bad: "
- analysis:
    templates: []
",
    good: "
- analysis:
    templates:
      - templateName: success-rate
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for call in Call::all(subject) {
        let templates = call.node.get("templates");
        if !templates.is_empty() || has_slip(call.node, "templates") {
            continue;
        }
        let (effect, severity) = match call.role {
            Role::Gate => ("so the release waits forever for a run that never starts", Severity::Error),
            // Charts leave an empty map here when analysis is switched off.
            Role::Background if !call.node.is_empty() => ("so nothing watches the canary", Severity::Warning),
            Role::Background | Role::Experiment => continue,
        };
        let key = call.node.key().unwrap_or_default();
        cx.report(
            templates,
            format!("`{key}` names no templates, {effect}"),
            format!("list a `templateName` under `templates`, or remove `{key}`"),
        )
        .severity(severity);
    }
}
