use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "flagger/unknown-field",
    severity: Severity::Error,
    summary: "A field of a Canary is misspelt or at the wrong level",
    why: "A strict apply is rejected. Any other drops the field, and Flagger uses the default: a misspelt \
          `maxWeight` sends the canary all traffic before it is promoted. A field that resembles no known \
          one is left alone, since a newer Flagger may have it.",
    bad: "
analysis:
  maxweight: 50
",
    good: "
analysis:
  maxWeight: 50
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

const SPEC: &str = "analysis autoscalerRef ingressRef metricsServer progressDeadlineSeconds provider \
    revertOnDeletion routeRef service skipAnalysis suspend targetRef upstreamRef";
const SERVICE: &str = "apex appProtocol backendTimeout backends canary corsPolicy delegation gatewayRefs \
    gateways headers headless hosts match meshName mirror name port portDiscovery portName primary retries \
    rewrite targetPort timeout trafficDistribution trafficPolicy unmanagedMetadata";
const ANALYSIS: &str = "alerts canaryReadyThreshold interval iterations match maxWeight metrics mirror \
    mirrorWeight primaryReadyThreshold sessionAffinity stepWeight stepWeightPromotion stepWeights threshold \
    webhooks";
const METRIC: &str = "interval name query templateRef templateVariables threshold thresholdRange";
const WEBHOOK: &str = "disableTLS metadata muteAlert name retries timeout type url";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    let sections =
        [(subject.spec(), SPEC), (subject.at("spec.service"), SERVICE), (canary.analysis(), ANALYSIS)];
    let metrics =
        canary.metrics().flat_map(|metric| [(metric.0, METRIC), (metric.0.get("thresholdRange"), "max min")]);
    for (map, known) in
        sections.into_iter().chain(metrics).chain(canary.webhooks().map(|hook| (hook, WEBHOOK)))
    {
        for (key, field) in map.fields().filter(|(key, _)| !has(known, key)) {
            let message = format!("Flagger has no field `{key}` here, so it will be rejected or dropped");
            let renamed = (key == "canaryAnalysis").then_some("analysis");
            if let Some(home) = home_of(key) {
                cx.report(field, message, format!("move it into `{home}`"));
            } else if let Some(meant) = renamed.or_else(|| closest(key, known.split(' '))) {
                let report = cx.report(field, message, format!("did you mean `{meant}`?"));
                if meant.eq_ignore_ascii_case(key) && map.find(meant).is_none() {
                    report.fix_by_renaming(field, meant);
                }
            }
        }
    }
}

fn has(known: &str, key: &str) -> bool {
    known.split(' ').any(|known| known == key)
}

fn home_of(key: &str) -> Option<&'static str> {
    let homes = [("spec", SPEC), ("spec.analysis", ANALYSIS), ("thresholdRange", "max min")];
    homes.into_iter().find(|(_, known)| has(known, key)).map(|(home, _)| home)
}
