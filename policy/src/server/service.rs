//! Services.

use std::collections::BTreeMap;

use super::objections::{PORTS, is_set};
use super::{Objections, Syntax};
use crate::model::Node;

pub(super) fn check<'a>(spec: Node<'a>, found: &mut Objections<'a>) {
    let kind = spec.get("type").text().unwrap_or("ClusterIP");
    let address = spec.get("clusterIPs").items().next().unwrap_or(spec.get("clusterIP"));
    let is_headless = address.str() == Some("None");
    match kind {
        "ExternalName" => {
            found.require(spec, "externalName");
            found.forbid(address, "with `type: ExternalName`");
        }
        "NodePort" | "LoadBalancer" if is_headless => {
            found.add(address, format!("a {kind} Service cannot be headless"), "remove `clusterIP: None`");
        }
        _ if is_headless => {}
        _ => {
            found.require(spec, "ports");
            found.syntax(address, Syntax::Address);
        }
    }
    check_ports(spec.get("ports"), kind, found);
    found.labels(spec.get("selector"));
    spec.get("externalIPs").items().for_each(|address| found.syntax(address, Syntax::Address));

    spec.get("loadBalancerSourceRanges").items().for_each(|range| found.syntax(range, Syntax::AddressRange));

    if matches!(kind, "ClusterIP" | "NodePort" | "ExternalName") {
        for key in ["loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts"] {
            found.forbid(spec.get(key), "without `type: LoadBalancer`");
        }
    }
    if kind == "ClusterIP" && spec.get("externalIPs").is_empty() {
        found.forbid(spec.get("externalTrafficPolicy"), "on a ClusterIP Service");
    }
    if spec.get("sessionAffinity").str() == Some("ClientIP") {
        found.range(spec.at("sessionAffinityConfig.clientIP.timeoutSeconds"), 1..=86_400);
    }
}

fn check_ports<'a>(ports: Node<'a>, kind: &str, found: &mut Objections<'a>) {
    let has_several = ports.items().nth(1).is_some();
    let mut numbers = BTreeMap::new();
    for port in ports.items().filter(|port| port.is_map()) {
        let (name, number, target) = (port.get("name"), port.get("port"), port.get("targetPort"));
        if has_several && !is_set(name) {
            found.add(name, "a Service with several ports needs a name for each", "add `name`");
        }
        found.syntax(name, Syntax::DnsLabel);
        found.range(number, PORTS);
        if target.int() != Some(0) {
            found.port(target);
        }
        found.syntax(port.get("appProtocol"), Syntax::LabelKey);
        if let Some(node_port) = port.get("nodePort").present().filter(|field| field.int() != Some(0)) {
            found.range(node_port, PORTS);
            if kind == "ClusterIP" {
                found.forbid(node_port, "on a ClusterIP Service");
            }
        }
        if has_several && let Some(value) = number.int() {
            let protocol = port.get("protocol").text().unwrap_or("TCP");
            if let Some(first) = numbers.insert((value, protocol), number) {
                let fault = format!("the Service has {protocol} port {value} twice");
                found.add(number, fault, "remove or change one of them").other = Some((first, "the first"));
            }
        }
    }
    found.unique(ports.items().map(|port| port.get("name")));
}
