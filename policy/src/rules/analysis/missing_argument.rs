use super::runs;
use crate::model::analysis::{Role, Run};
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "analysis/missing-argument",
    severity: Severity::Error,
    summary: "An argument has no default and is not passed",
    why: "Argo Rollouts cannot create the AnalysisRun. It marks the Rollout `InvalidSpec`, or the \
          experiment ends in an error.\n\n\
          In a template, only `value` and `secretKeyRef` are defaults. A `fieldRef` works only in the \
          Rollout.",
    bad: "
# The template declares the argument app.
- analysis:
    templates: [{templateName: success-rate}]
",
    good: "
- analysis:
    templates: [{templateName: success-rate}]
    args: [{name: app, value: checkout}]
",
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT, Kind::ANALYSIS_RUN],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    if subject.is(Kind::ANALYSIS_RUN) {
        for name in subject
            .at("spec.args")
            .items()
            .filter(|arg| !has_default(*arg))
            .filter_map(|arg| arg.get("name").present())
        {
            cx.report(
                name,
                format!("argument `{name}` has no value, so the run ends in an error"),
                "set `value` or `valueFrom.secretKeyRef`",
            );
        }
    }
    for run in runs::all(subject, cx) {
        check_run(&run, cx);
    }
}

fn check_run(run: &Run, cx: &mut Context) {
    let call = run.call;
    // Argo wants each template of a background analysis to be satisfied without the others.
    let shares_defaults =
        call.role != Role::Background || !cx.argo_has(Behaviour::BackgroundTemplatesStandAlone);
    if shares_defaults && !run.complete || has_slip(call.node, "args") {
        return;
    }
    let declared = run.merged("args");
    // An Experiment drops `valueFrom`, and a Rollout passes an empty string for no value.
    let passed = call.args().filter(|arg| call.node.object().is(Kind::ROLLOUT) || arg.get("value").exists());
    let defaults = declared.iter().map(|(_, arg)| *arg).filter(|arg| shares_defaults && has_default(*arg));
    let mut settled = passed.chain(defaults).filter_map(|arg| arg.get("name").str()).into_set();
    let declared_names = declared.iter().filter_map(|(_, arg)| arg.get("name").str()).into_set();
    let unused: Vec<_> = call
        .args()
        .filter_map(|arg| arg.get("name").str())
        .filter(|name| !declared_names.contains(name))
        .collect();

    for (via, arg) in declared.iter().filter(|(_, arg)| !has_default(*arg)) {
        let Some(name) = arg.get("name").text().filter(|name| settled.insert(name)) else { continue };
        let (effect, label) = match arg.get("valueFrom").exists() {
            true => ("so the run ends in an error", "a `fieldRef` is not read in a template"),
            false => (call.refusal(), "has no default"),
        };
        let help = match closest(name, unused.iter().copied()) {
            Some(written) => format!("`{written}` is passed: did you mean `{name}`?"),
            None => format!("pass a `value` for `{name}` under `args`, or give it one in the template"),
        };
        cx.report(*via, format!("{} does not get its argument `{name}`, {effect}", arg.object()), help)
            .related(arg.get("name"), label);
    }
}

fn has_default(arg: Node) -> bool {
    arg.get("value").exists() || arg.at("valueFrom.secretKeyRef").exists()
}
