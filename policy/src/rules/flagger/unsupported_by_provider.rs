use crate::model::flagger::{FlaggerCanary, Provider};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/unsupported-by-provider",
    severity: Severity::Error,
    summary: "A Canary uses a strategy that its provider does not support",
    why: "Flagger accepts the Canary anyway. If the provider cannot match requests, an A/B test sends \
          every user to the canary. If it cannot mirror, mirroring before weighted steps never ends.\n\n\
          It is a warning if the setting is only ignored. Examples are weights on the `kubernetes` \
          provider, and `match` without `iterations`.",
    bad: "
provider: linkerd
analysis:
  iterations: 10
  match: [{headers: {x-canary: {exact: insider}}}]
",
    good: "
provider: linkerd
analysis:
  stepWeight: 10
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    use Severity::{Error, Warning};
    let canary = FlaggerCanary(subject);
    if canary.skips_analysis() {
        return;
    }
    let (analysis, name) = (canary.analysis(), subject.at("spec.provider"));
    let has_match = !analysis.get("match").is_empty();
    if has_match && !canary.has_iterations() && canary.provider().is_none_or(Provider::can_match_requests) {
        cx.report(
            analysis.get("match"),
            "`match` without `iterations` is not an A/B test, so only matching requests test the \
             canary before promotion",
            "use `iterations` instead of the weights, or remove `match`",
        )
        .severity(Warning);
    }
    let Some(provider) = canary.provider() else { return };
    let mut report = |key, severity, lack: &str, outcome: &str| {
        cx.report(
            analysis.get(key),
            format!("Flagger cannot {lack} with provider `{name}`, so {outcome}"),
            format!("remove `{key}`; or use a provider that supports it, such as `istio` or `gatewayapi:v1`"),
        )
        .related(name, "the provider")
        .severity(severity);
    };
    let shifts_traffic = provider != Provider::Kubernetes;
    if has_match && !provider.can_match_requests() {
        if shifts_traffic && canary.has_iterations() {
            report("match", Error, "match requests", "all traffic will go to the canary at once");
        } else {
            report("match", Warning, "match requests", "this will be ignored");
        }
    }
    if analysis.get("mirror").is_true() && !provider.can_mirror() {
        if shifts_traffic && !canary.has_iterations() {
            report("mirror", Error, "mirror", "the release will never leave its first step");
        } else {
            report("mirror", Warning, "mirror", "the canary will be analysed without that traffic");
        }
    }
    if analysis.get("sessionAffinity").exists() && !provider.can_pin_sessions() {
        report("sessionAffinity", Warning, "pin sessions", "users will move between the two versions");
    }
    for key in ["stepWeight", "stepWeights"] {
        if !shifts_traffic && analysis.get(key).exists() {
            report(key, Warning, "shift traffic", "all traffic will switch at once after 10 iterations");
        }
    }
}
