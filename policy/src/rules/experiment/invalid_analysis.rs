use std::collections::BTreeSet;

use crate::model::analysis::placeholder::{Piece, pieces};
use crate::model::analysis::{Call, Experiment};
use crate::rules::prelude::*;
use crate::rules::rollout::shared::repeats;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "experiment/invalid-analysis",
    severity: Severity::Error,
    summary: "An experiment's analysis has a repeated name or an unknown placeholder",
    why: "An argument may use only these placeholders. Any other ends the experiment in an error.\n\n\
          - `{{templates.NAME.podTemplateHash}}`\n\
          - `{{templates.NAME.replicaset.name}}`\n\
          - `{{experiment.availableAt}}`\n\
          - `{{experiment.finishedAt}}`, if there is a `duration`\n\n\
          If two analyses have the same name, only the first runs.",
    bad: r#"
# The templates are called baseline and canary.
value: "{{templates.stable.podTemplateHash}}"
"#,
    good: r#"
value: "{{templates.baseline.podTemplateHash}}"
"#,
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for experiment in Experiment::all(subject) {
        for (first, again) in repeats(experiment.analyses().map(|call| call.node.get("name"))) {
            cx.report(
                again,
                format!("two analyses are named `{again}`, so this one never runs"),
                "rename one",
            )
            .related(first, "the first");
        }
        let templates = experiment.templates().filter_map(|template| template.get("name").text()).into_set();
        for value in experiment.analyses().flat_map(Call::args).map(|arg| arg.get("value")) {
            for piece in pieces(value.str().unwrap_or_default()) {
                let (written, help) = match piece {
                    Piece::Text(_) => continue,
                    Piece::Unclosed => ("{{".to_owned(), Some("close it with `}}`".to_owned())),
                    Piece::Placeholder(tag) => {
                        (format!("{{{{{tag}}}}}"), advice(tag, experiment, &templates))
                    }
                };
                if let Some(help) = help {
                    cx.report(
                        value,
                        format!("`{written}` cannot be resolved, so the experiment ends in an error"),
                        help,
                    );
                }
            }
        }
    }
}

/// How to mend a placeholder, unless it is sound.
fn advice(tag: &str, experiment: Experiment, templates: &BTreeSet<&str>) -> Option<String> {
    let template = tag
        .strip_prefix("templates.")
        .and_then(|rest| rest.strip_suffix(".podTemplateHash").or(rest.strip_suffix(".replicaset.name")));
    match (tag, template) {
        ("experiment.availableAt", _) => None,
        ("experiment.finishedAt", _) => experiment.duration().text().is_none().then(|| "give the experiment a `duration`".to_owned()),
        (_, Some(name)) => (!templates.contains(name)).then(|| format!("the experiment's templates are {}", quoted_list(templates))),
        (_, None) => Some("use `templates.NAME.podTemplateHash`, `templates.NAME.replicaset.name`, `experiment.availableAt` or `experiment.finishedAt`".to_owned()),
    }
}
