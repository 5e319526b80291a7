use super::{may_be_http_url, target_of};
use crate::model::flagger::{FlaggerCanary, Provider};
use crate::rules::prelude::*;
use crate::wording::{closest, quoted_list};

pub(super) const RULE: Rule = Rule {
    id: "flagger/invalid-canary",
    severity: Severity::Error,
    summary: "The API server or Flagger will refuse a Canary",
    why: "If a Canary never initialises, its target stays an ordinary workload. Changes then reach all \
          users with no analysis. A Canary needs:\n\n\
          - a target of a kind that Flagger supports\n\
          - a port\n\
          - an analysis with an `interval` and a `threshold`\n\
          - exactly one of `stepWeight`, `stepWeights` and `iterations`",
    bad: "
analysis: {interval: 1m, threshold: 5, maxWeight: 50}
",
    good: "
analysis: {interval: 1m, threshold: 5, maxWeight: 50, stepWeight: 10}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

const HOOK_TYPES: &[&str] = &[
    "confirm-rollout",
    "pre-rollout",
    "rollout",
    "confirm-traffic-increase",
    "confirm-promotion",
    "post-rollout",
    "rollback",
    "event",
];

/// A Service's name has at most 63 characters, and Flagger appends `-primary`.
const LONGEST_APEX_NAME: usize = 63 - "-primary".len();

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    check_choices(canary, cx);
    check_target(canary, cx);
    check_analysis(canary, cx);
    for hook in canary.webhooks() {
        let url = hook.get("url");
        // A URL may hold a token, so it is not repeated.
        if !url.text().is_some_and(may_be_http_url) {
            cx.report(
                url,
                "this webhook has no HTTP URL, so every call to it will fail",
                "start `url` with `http://` or `https://`",
            );
        }
    }
}

fn check_choices<'a>(canary: FlaggerCanary<'a>, cx: &mut Context<'a>) {
    if canary.provider().is_none() {
        let names: Vec<_> = Provider::NAMES.iter().map(|(name, _)| *name).collect();
        check_choice(canary.0.at("spec.provider"), "provider", &names, cx);
    }
    check_choice(
        canary.0.at("spec.targetRef.kind"),
        "kind of target",
        &["Deployment", "DaemonSet", "Service"],
        cx,
    );
    let autoscalers = [Kind::HPA.name, Kind::SCALED_OBJECT.name];
    check_choice(canary.0.at("spec.autoscalerRef.kind"), "kind of autoscaler", &autoscalers, cx);
    for hook in canary.webhooks() {
        check_choice(hook.get("type"), "type of webhook", HOOK_TYPES, cx);
    }
}

fn check_choice(field: Node, what: &str, choices: &[&str], cx: &mut Context) {
    let Some(written) = field.text().filter(|written| !choices.contains(written) && !written.contains("${"))
    else {
        return;
    };
    let choices = choices.iter().copied();
    let completed = || choices.clone().find(|choice| choice.starts_with(written));
    let help = match closest(written, choices.clone()).or_else(completed) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the choices are {}", quoted_list(choices)),
    };
    cx.report(
        field,
        format!("`{written}` is not a {what} that Flagger knows, so the Canary will be rejected"),
        help,
    );
}

fn check_target<'a>(canary: FlaggerCanary<'a>, cx: &mut Context<'a>) {
    let spec = canary.0.spec();
    let mut refuse = |at, fault: &str, help: &str| {
        cx.report(at, format!("{fault}, so the Canary will never initialise"), help);
    };
    let is_knative = Kind::of(spec.get("targetRef")) == Kind::new("serving.knative.dev", "Service");
    if is_knative != (canary.provider() == Some(Provider::Knative)) {
        let fault = "`provider: knative` and a Knative Service target must be used together";
        refuse(spec.get("provider"), fault, "use both or neither");
    }
    if is_knative && spec.get("autoscalerRef").exists() {
        refuse(spec.get("autoscalerRef"), "Knative scales its own Services", "remove `autoscalerRef`");
    }
    if spec.at("targetRef.name").text().is_none() {
        refuse(spec.at("targetRef.name"), "there is no target", "name a Deployment in `targetRef`");
    }
    if canary.workload().is_some() {
        if !spec.at("service.port").int().is_some_and(|port| (1..=65_535).contains(&port)) {
            refuse(
                spec.at("service.port"),
                "the Services have no port number",
                "set `service.port`, from 1 to 65535",
            );
        }
        if canary.apex_name().text().is_some_and(|name| name.len() > LONGEST_APEX_NAME) {
            let help = format!("set `service.name` to at most {LONGEST_APEX_NAME} characters");
            refuse(canary.apex_name(), "this name is too long for a Service once `-primary` is added", &help);
        }
    }
    let replicas = spec.at("autoscalerRef.primaryScalerReplicas");
    if replicas
        .get("minReplicas")
        .int()
        .zip(replicas.get("maxReplicas").int())
        .is_some_and(|(min, max)| min > max)
    {
        refuse(replicas, "the primary's autoscaler has a minimum above its maximum", "lower `minReplicas`");
    }
    if let Some(target) = target_of(canary, cx)
        && target.at("spec.updateStrategy.type").str() == Some("OnDelete")
    {
        cx.report(
            spec.at("targetRef.name"),
            format!("{target} is not updated by `RollingUpdate`, so the Canary will never initialise"),
            "remove its `updateStrategy`",
        )
        .related(target.at("spec.updateStrategy.type"), "Flagger refuses this");
    }
}

fn check_analysis<'a>(canary: FlaggerCanary<'a>, cx: &mut Context<'a>) {
    let analysis = canary.analysis();
    let mut reject = |at, fault: &str, help: &str| {
        cx.report(at, format!("{fault}, so the Canary will be rejected"), help);
    };
    if !analysis.is_map() {
        return reject(analysis, "there is no `analysis`", "add one, even with `skipAnalysis`");
    }
    for (key, example) in [("interval", "1m"), ("threshold", "5")] {
        if !analysis.get(key).exists() {
            reject(
                analysis.get(key),
                &format!("the analysis has no `{key}`"),
                &format!("add `{key}: {example}`"),
            );
        }
    }
    let mut strategies =
        ["stepWeight", "stepWeights", "iterations"].into_iter().filter(|key| analysis.get(key).exists());
    match (strategies.next(), strategies.next()) {
        (None, _) => reject(
            analysis,
            "the analysis has no way to advance",
            "set `stepWeight` or `stepWeights` to shift traffic; or set `iterations` for A/B and \
             blue-green",
        ),
        (Some(first), Some(second)) => {
            reject(
                analysis.get(second),
                &format!("`{first}` and `{second}` cannot both be set"),
                "remove one",
            );
        }
        (Some(_), None) => {}
    }
    let affinity = analysis.get("sessionAffinity");
    if affinity.exists() && affinity.get("cookieName").text() == affinity.get("primaryCookieName").text() {
        reject(
            affinity.get("cookieName"),
            "the canary's cookie has no name of its own",
            "set a `cookieName` that differs from `primaryCookieName`",
        );
    }
}
