//! HorizontalPodAutoscalers.

use super::objections::POSITIVE;
use super::{Objections, Syntax};
use crate::model::Node;
use crate::model::quantity::Quantity;
use crate::wording::field_name;

/// Each `type` of metric, the field that describes it, and the fields that may hold its target.
const SOURCES: [(&str, &str, &[&str]); 5] = [
    ("Resource", "resource", &["averageUtilization", "averageValue"]),
    ("ContainerResource", "containerResource", &["averageUtilization", "averageValue"]),
    ("Pods", "pods", &["averageValue"]),
    ("Object", "object", &["value", "averageValue"]),
    ("External", "external", &["value", "averageValue"]),
];

pub(super) fn check<'a>(spec: Node<'a>, found: &mut Objections<'a>) {
    let (least, most) = (spec.get("minReplicas"), spec.get("maxReplicas"));
    // With such a metric, a feature gate allows zero.
    let is_outside_pods = |metric: Node| matches!(metric.get("type").str(), Some("Object" | "External"));
    found.range(least, i64::from(!spec.get("metrics").items().any(is_outside_pods))..=i64::MAX);
    found.range(most, least.int().unwrap_or(1).max(1)..=i64::MAX);
    found.range(spec.get("targetCPUUtilizationPercentage"), POSITIVE);

    let (target, version) = (spec.get("scaleTargetRef"), spec.at("scaleTargetRef.apiVersion"));
    let has_group = version.text().is_some_and(|text| text.split('/').count() == 2 && !text.starts_with('/'));
    if !has_group && target.get("kind").text().is_some_and(|kind| kind != "ReplicationController") {
        found.add(version, "the target's `apiVersion` names no API group", "write one such as `apps/v1`");
    }
    spec.get("metrics").items().for_each(|metric| check_metric(metric, found));
    for (_, rules) in spec.get("behavior").fields() {
        found.range(rules.get("stabilizationWindowSeconds"), 0..=3600);
        found.choice(rules.get("selectPolicy"), &["Max", "Min", "Disabled"]);
        if rules.get("policies").exists() {
            found.require(rules, "policies");
        }
        for policy in rules.get("policies").items() {
            found.choice(policy.get("type"), &["Pods", "Percent"]);
            found.range(policy.get("value"), POSITIVE);
            found.range(policy.get("periodSeconds"), 1..=1800);
        }
    }
}

fn check_metric<'a>(metric: Node<'a>, found: &mut Objections<'a>) {
    found.choice(metric.get("type"), &SOURCES.map(|(name, ..)| name));
    found.at_most_one(metric, &SOURCES.map(|(_, key, _)| key));
    let Some((_, key, amounts)) =
        SOURCES.into_iter().find(|(name, ..)| metric.get("type").str() == Some(name))
    else {
        return;
    };
    found.require(metric, key);
    found.syntax(metric.at("containerResource.container"), Syntax::DnsLabel);
    let target = metric.get(key).get("target");
    found.choice(target.get("type"), &["Utilization", "Value", "AverageValue"]);
    // Only an `Object` metric may have both.
    if key != "object" || amounts.iter().all(|amount| !target.get(amount).exists()) {
        found.exactly_one(target, amounts);
    }
    found.range(target.get("averageUtilization"), POSITIVE);
    for amount in [target.get("value"), target.get("averageValue")] {
        if Quantity::of(amount).is_some_and(|quantity| quantity.nanos() <= 0) {
            found.add(amount, format!("{} is not above zero", field_name(amount)), "use a positive amount");
        }
    }
}
