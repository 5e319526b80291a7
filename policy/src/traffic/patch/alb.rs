//! AWS Load Balancer Controller: the weights are JSON in an annotation of the Ingress.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Operations;
use crate::model::rollout::Canary;
use crate::model::routers::Router;
use crate::model::routers::alb::Alb;
use crate::model::{Document, Node, Object};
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
    let groups = field(field(action.object().root(), "forwardConfig"), "targetGroups").items();
    let written = groups.map(|group| (field(group, "serviceName").str(), field(group, "weight").int()));
    let wanted = weights.iter().map(|&(service, weight)| (Some(service), Some(weight.into())));
    written.collect::<BTreeMap<_, _>>() == wanted.collect()
}

/// The load balancer's controller ignores the case of keys.
fn field<'a>(map: Node<'a>, key: &'a str) -> Node<'a> {
    map.fields()
        .find(|(written, _)| written.eq_ignore_ascii_case(key))
        .map_or(map.get(key), |(_, value)| value)
}
