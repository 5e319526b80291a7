//! The template of a workload whose pods always restart.

mod container;
mod environment;
mod names;
mod probe;
mod resources;
mod scheduling;
mod security;
mod volume;

use super::{Objection, Objections, Syntax, metadata};
use crate::model::Node;

/// Argo Rollouts runs Kubernetes' own validation, but with the options of newer features off.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Judge {
    ApiServer,
    ArgoRollouts,
}

/// What is wrong with a pod template, apart from its labels.
pub(crate) fn objections(template: Node<'_>, judge: Judge) -> Vec<Objection<'_>> {
    let (spec, mut found) = (template.get("spec"), Objections::default());
    metadata::check_annotations(template.get("metadata"), &mut found);
    if spec.get("containers").is_empty() {
        found.add(spec.get("containers"), "the pod has no containers", "list one under `spec.containers`");
    }
    let volumes = volume::check_all(spec.get("volumes"), &mut found);
    let containers = spec.get("containers").items().chain(spec.get("initContainers").items());
    for container in containers.clone().filter(|container| container.is_map()) {
        container::check(container, &volumes, judge, &mut found);
    }
    found.unique(containers.map(|container| container.get("name")));

    // Most pods set few of these, so going by what is there is quicker than asking for each.
    for (key, field) in spec.fields().filter(|(_, field)| field.exists()) {
        match key {
            "restartPolicy" if field.text().is_some_and(|policy| policy != "Always") => {
                let fault = format!("these pods cannot have `restartPolicy: {field}`");
                found.add(field, fault, "write `Always`").fix = Some("Always".into());
            }
            "activeDeadlineSeconds" | "ephemeralContainers" => found.forbid(field, "on these pods"),
            "serviceAccountName" | "priorityClassName" | "runtimeClassName" | "nodeName" => {
                found.syntax(field, Syntax::DnsName);
            }
            "hostname" | "subdomain" => found.syntax(field, Syntax::DnsLabel),
            "dnsPolicy" if field.str() == Some("None") => found.require(spec.get("dnsConfig"), "nameservers"),
            "dnsConfig" => names::check_dns(field, judge, &mut found),
            "hostAliases" => field.items().for_each(|alias| names::check_alias(alias, &mut found)),
            "readinessGates" => {
                field.items().for_each(|gate| found.syntax(gate.get("conditionType"), Syntax::LabelKey))
            }
            "nodeSelector" => found.labels(field),
            "affinity" => scheduling::check_affinity(field, &mut found),
            "tolerations" => {
                field.items().for_each(|toleration| scheduling::check_toleration(toleration, &mut found))
            }
            "topologySpreadConstraints" => {
                field.items().for_each(|spread| scheduling::check_spread(spread, &mut found))
            }
            "securityContext" => security::check(field, judge, &mut found),
            _ => {}
        }
    }
    found.0
}
