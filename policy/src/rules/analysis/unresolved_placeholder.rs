use std::collections::BTreeSet;

use super::runs;
use crate::model::analysis::Role;
use crate::model::analysis::placeholder::{Piece, pieces, strings_in};
use crate::rules::prelude::*;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "analysis/unresolved-placeholder",
    severity: Severity::Error,
    summary: "A metric has a `{{placeholder}}` that no argument fills",
    why: "Every `{{...}}` in a metric must be `{{args.NAME}}`, and the template must declare `NAME` in its \
          own `args`. Passing it is not enough. Otherwise the Rollout is marked `InvalidSpec`, or the run \
          ends in an error.\n\n\
          Only a background analysis or an experiment may rely on another template's declaration.",
    bad: r#"
args: [{name: app}]
metrics:
  - name: success-rate
    provider: {prometheus: {query: 'up{app="{{app}}"}'}}
"#,
    good: r#"
args: [{name: app}]
metrics:
  - name: success-rate
    provider: {prometheus: {query: 'up{app="{{args.app}}"}'}}
"#,
    subjects: super::KINDS,
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    check_own_metrics(subject, cx);
    for run in runs::all(subject, cx) {
        let shared = declared(run.merged("args").into_iter().map(|(_, arg)| arg));
        for (via, template) in &run.templates {
            let own = declared(template.at("spec.args").items());
            let (known, effect) = match run.call.role {
                Role::Gate if cx.argo_has(Behaviour::GateTemplatesStandAlone) => (&own, run.call.refusal()),
                _ if run.complete => (&shared, "so the run ends in an error"),
                _ => continue,
            };
            for (field, name) in undeclared(*template, known) {
                cx.report(
                    *via,
                    format!("{template} uses the argument `{name}` without declaring it, {effect}"),
                    advice(name, &own),
                )
                .related(field, "used here");
            }
        }
    }
}

fn check_own_metrics(subject: Object, cx: &mut Context) {
    for field in strings_in(subject.at("spec.metrics")) {
        for piece in pieces(field.str().unwrap_or_default()) {
            let (fault, help) = match piece {
                Piece::Unclosed => ("`{{` is not closed".to_owned(), "close it with `}}`"),
                Piece::Placeholder(tag) if !tag.starts_with("args.") => (
                    format!("`{{{{{tag}}}}}` is not an argument"),
                    "write `{{args.NAME}}`; for a literal `{{`, put it in an argument's value",
                ),
                _ => continue,
            };
            cx.report(field, format!("{fault}, so the analysis cannot start"), help);
        }
    }
    let own = declared(subject.at("spec.args").items());
    for (field, name) in undeclared(subject, &own) {
        let (effect, severity) = match subject.kind() {
            Kind::ANALYSIS_RUN => ("so the run ends in an error", Severity::Error),
            _ => ("so this template cannot be used on its own or as a step", Severity::Warning),
        };
        cx.report(field, format!("the argument `{name}` is not declared, {effect}"), advice(name, &own))
            .severity(severity);
    }
}

fn declared<'a>(args: impl Iterator<Item = Node<'a>>) -> BTreeSet<&'a str> {
    args.filter_map(|arg| arg.get("name").str()).into_set()
}

/// The first use of each argument that is not among `known`.
fn undeclared<'a>(holder: Object<'a>, known: &BTreeSet<&str>) -> Vec<(Node<'a>, &'a str)> {
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for field in strings_in(holder.at("spec.metrics")) {
        for piece in pieces(field.str().unwrap_or_default()) {
            if let Piece::Placeholder(tag) = piece
                && let Some(name) =
                    tag.strip_prefix("args.").filter(|name| !known.contains(name) && seen.insert(*name))
            {
                found.push((field, name));
            }
        }
    }
    found
}

fn advice(name: &str, declared: &BTreeSet<&str>) -> String {
    match closest(name, declared.iter().copied()) {
        Some(meant) => format!("did you mean `args.{meant}`?"),
        None => format!("add `- name: {name}` to the template's `args`"),
    }
}
