use super::runs;
use crate::rules::prelude::*;
use crate::rules::spelling::is_slip;
use crate::wording::MOST_CANDIDATES;

pub(super) const RULE: Rule = Rule {
    id: "analysis/misspelt-argument",
    severity: Severity::Warning,
    summary: "An argument's name is misspelt, so the template ignores it",
    why: "Argo Rollouts silently drops an argument that no template declares. The argument that you meant \
          keeps its default, so the analysis measures something else.",
    bad: "
# The template declares service-name, with a default.
args: [{name: service_name, value: checkout}]
",
    good: "
args: [{name: service-name, value: checkout}]
",
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for run in runs::all(subject, cx).iter().filter(|run| run.complete) {
        let declared: Vec<_> = run.merged("args").into_iter().map(|(_, arg)| arg).collect();
        let declared_names = declared.iter().filter_map(|arg| arg.get("name").text()).into_set();
        let passed_names = run.call.args().filter_map(|arg| arg.get("name").text()).into_set();
        for field in run.call.args().take(MOST_CANDIDATES).map(|arg| arg.get("name")) {
            let Some(written) = field.text().filter(|name| !declared_names.contains(name)) else { continue };
            let mut defaulted = declared
                .iter()
                .take(MOST_CANDIDATES)
                .filter(|arg| arg.get("value").exists())
                .map(|arg| arg.get("name"));
            let meant = defaulted.find(|name| {
                name.text().is_some_and(|name| !passed_names.contains(name) && is_slip(written, name))
            });
            if let Some(meant) = meant {
                let message = format!(
                    "no template declares `{written}`, so it is dropped and `{meant}` keeps its default"
                );
                cx.report(field, message, format!("did you mean `{meant}`?")).related(meant, "declared here");
            }
        }
    }
}
