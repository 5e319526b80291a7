use crate::model::analysis::Experiment;
use crate::rules::prelude::*;
use crate::rules::rollout::shared::repeats;
use crate::server::Syntax;

pub(super) const RULE: Rule = Rule {
    id: "experiment/invalid-service-name",
    severity: Severity::Error,
    summary: "An experiment's Service name is too long, invalid or already used",
    why: "A template with a `weight` or a `service` gets a Service. Its default name is \
          `<rollout>-<hash>-<revision>-<step>-<template>`. A Service name has at most 63 characters and no \
          dot. If the Service cannot be created, the experiment ends in an error, and the release is \
          aborted.\n\n\
          It is a warning if the result depends on the length of the hash or the revision.",
    bad: "
- {name: candidate-with-the-new-pricing-and-the-new-basket, specRef: canary, service: {}}
",
    good: "
- {name: candidate-with-the-new-pricing-and-the-new-basket, specRef: canary, service: {name: candidate}}
",
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT],
    check,
};

const LONGEST: usize = 63;
/// The lengths of `-<hash>-<revision>` for nearly every release: the least, and the most.
const VARYING: (usize, usize) = ("-123456789-2".len(), "-1234567890-10".len());
const FAILS: &str = "so the experiment will end in an error";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for experiment in Experiment::all(subject) {
        for template in experiment.templates() {
            let Some(wish) = template.get("service").present().or(template.get("weight").present()) else {
                continue;
            };
            match template.at("service.name") {
                name if name.text().is_some() => check_chosen(name, cx),
                _ => check_generated(experiment, template, wish, cx),
            }
        }
        for (first, again) in repeats(experiment.templates().map(|template| template.at("service.name"))) {
            cx.report(
                again,
                format!("two templates ask for Service `{again}`, {FAILS}"),
                "give each its own name",
            )
            .related(first, "the first");
        }
    }
}

fn check_chosen<'a>(name: Node<'a>, cx: &mut Context<'a>) {
    let mut managed = Rollout::of(name.object()).into_iter().flat_map(Rollout::managed_services);
    let manifest = cx.named_by(Kind::SERVICE, name).filter(|service| !service.is_live());
    if !name.text().is_some_and(|name| Syntax::DnsLabel.allows(name)) {
        cx.report(
            name,
            format!("`{name}` is not a valid name for a Service, {FAILS}"),
            Syntax::DnsLabel.in_words().1,
        );
    } else if let Some(taken) = managed
        .find(|other| other.text() == name.text())
        .or(manifest.map(|service| service.at("metadata.name")))
    {
        cx.report(name, format!("Service `{name}` already exists, {FAILS}"), "choose an unused name")
            .related(taken, "the other Service");
    }
}

fn check_generated(experiment: Experiment, template: Node, wish: Node, cx: &mut Context) {
    let (owner, name) = (template.object().name(), template.get("name").str().unwrap_or_default());
    let step = experiment.0.parent().index().filter(|_| experiment.is_step());
    let fixed = owner.len() + step.map_or(0, |step| format!("-{step}").len()) + 1 + name.len();
    let (least, most) = if step.is_some() { (fixed + VARYING.0, fixed + VARYING.1) } else { (fixed, fixed) };
    let (fault, severity) = match () {
        _ if owner.contains('.') || name.contains('.') => {
            (format!("will have a dot, {FAILS}"), Severity::Error)
        }
        _ if least > LONGEST => (format!("will have {least} characters or more, {FAILS}"), Severity::Error),
        _ if most > LONGEST => {
            (format!("may have {most} characters, so the experiment may fail"), Severity::Warning)
        }
        _ => return,
    };
    let help = format!("set `service.name`, to at most {LONGEST} characters");
    cx.report(wish, format!("the Service name of template `{name}` {fault}"), help).severity(severity);
}
