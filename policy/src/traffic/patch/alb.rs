//! AWS Load Balancer Controller: the weights are JSON in an annotation of the Ingress.

use serde_json::{Value, json};

use super::Operations;
use crate::model::rollout::Canary;
use crate::model::{Document, Node, Object};
use crate::routers::Router;
use crate::routers::alb::{Alb, target_groups};
use crate::traffic::split::Split;

/// The largest weight of a target group.
const MOST_WEIGHT: u32 = 999;

pub(super) fn patch(
    canary: Canary,
    ingress: Object,
    split: &Split,
    operations: &mut Operations,
) -> Result<(), String> {
    let sides = Router::Alb.services(canary);
    let settings = || {
        let alb = Alb::of(canary)?;
        Some((
            alb,
            alb.action_key()?,
            alb.service_port().present()?,
            sides.stable.text()?,
            sides.canary.text()?,
        ))
    };
    let (alb, key, port, stable, new) =
        settings().ok_or("the Rollout needs two Services and a `servicePort`")?;
    let split = split.within(MOST_WEIGHT);
    let additional = split.additional().iter().map(|share| (share.name.as_str(), share.weight));
    let weights: Vec<_> =
        [(new, split.canary())].into_iter().chain(additional).chain([(stable, split.stable())]).collect();

    let written = ingress.at("metadata.annotations").find(&key);
    if written.and_then(Node::str).is_some_and(|action| has_weights(action, &weights)) {
        return Ok(());
    }
    let group = |&(service, weight): &(&str, u32)| json!({"ServiceName": service, "ServicePort": port.to_string(), "Weight": weight});
    let mut forward = json!({"TargetGroups": weights.iter().map(group).collect::<Value>()});
    let stickiness = alb.0.get("stickinessConfig");
    if stickiness.get("enabled").is_true() {
        forward["TargetGroupStickinessConfig"] =
            json!({"Enabled": true, "DurationSeconds": stickiness.get("durationSeconds").int()});
    }
    written.into_iter().for_each(|action| operations.guard(action));
    operations.annotate(ingress, &key, json!({"Type": "forward", "ForwardConfig": forward}).to_string());
    Ok(())
}

fn has_weights(action: &str, weights: &[(&str, u32)]) -> bool {
    let Ok(action) = Document::parse(action) else { return false };
    let groups = target_groups(action.object().root());
    let has = |&(service, weight): &(&str, u32)| {
        let mut own =
            groups.clone().filter(|group| group.get_ignoring_case("serviceName").str() == Some(service));
        own.any(|group| group.get_ignoring_case("weight").int() == Some(weight.into()))
    };
    groups.clone().count() == weights.len() && weights.iter().all(has)
}
