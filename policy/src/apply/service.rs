//! What the API server carries over, and what it clears, when a Service is updated.

use std::collections::BTreeSet;

use serde_json::Value;

use super::json::Edit;
use crate::collect::Collect;

/// Whether traffic from outside the cluster reaches it.
pub(crate) fn is_external(spec: &Value) -> bool {
    has_node_ports(spec) || (spec["type"] == "ClusterIP" && !spec["externalIPs"].is_null())
}

pub(crate) fn has_cluster_ip(spec: &Value) -> bool {
    spec["type"] != "ExternalName"
}

pub(crate) fn has_node_ports(spec: &Value) -> bool {
    spec["type"] == "NodePort" || is_load_balancer(spec)
}

pub(crate) fn is_load_balancer(spec: &Value) -> bool {
    spec["type"] == "LoadBalancer"
}

pub(crate) fn has_health_check(spec: &Value) -> bool {
    is_load_balancer(spec) && spec["externalTrafficPolicy"] == "Local"
}

pub(crate) fn is_headless(spec: &Value) -> bool {
    spec["clusterIP"] == "None"
}

/// The family of a cluster IP.
pub(crate) fn ip_family(ip: &Value) -> Option<&'static str> {
    let ip = ip.as_str().filter(|ip| *ip != "None")?;
    Some(if ip.contains(':') { "IPv6" } else { "IPv4" })
}

/// A field, and the test for the Services that may have it.
pub(crate) type TypeDependent = (&'static str, fn(&Value) -> bool);

/// The fields that only some types of Service may have.
pub(crate) const TYPE_DEPENDENT: &[TypeDependent] = &[
    ("/allocateLoadBalancerNodePorts", is_load_balancer),
    ("/clusterIP", has_cluster_ip),
    ("/clusterIPs", has_cluster_ip),
    ("/externalTrafficPolicy", is_external),
    ("/healthCheckNodePort", has_health_check),
    ("/ipFamilies", has_cluster_ip),
    ("/ipFamilyPolicy", has_cluster_ip),
    ("/loadBalancerClass", is_load_balancer),
];

/// Completes the `new` spec. Addresses and ports that would be newly allocated stay absent.
pub(super) fn update(old: &Value, new: &mut Value) {
    if has_cluster_ip(new) {
        keep_addresses(old, new);
    }
    if has_health_check(old) && has_health_check(new) {
        new.fill("/healthCheckNodePort", old["healthCheckNodePort"].clone());
    }
    let allocates = |spec: &Value| has_node_ports(spec) && spec["allocateLoadBalancerNodePorts"] != false;
    if allocates(old) && allocates(new) {
        keep_node_ports(old, new);
    }

    // A change of type clears what only the old type needed, unless that was edited too.
    for (field, is_allowed) in TYPE_DEPENDENT {
        if is_allowed(old) && !is_allowed(new) && old.at(field) == new.at(field) {
            new.remove(field);
        }
    }
    if has_node_ports(old) && !has_node_ports(new) && node_ports(new).is_subset(&node_ports(old)) {
        for port in new.items_mut("/ports") {
            port.remove("/nodePort");
        }
    }
}

fn keep_addresses(old: &Value, new: &mut Value) {
    new.fill("/clusterIP", old["clusterIP"].clone());
    new.fill("/clusterIPs", old["clusterIPs"].clone());
    if new["clusterIP"] != old["clusterIP"] && new["clusterIPs"] == old["clusterIPs"] {
        new.set("/clusterIPs", vec![new["clusterIP"].clone()]);
    }

    new.fill("/ipFamilyPolicy", old["ipFamilyPolicy"].clone());
    let takes_any_family = is_headless(new) && new["selector"].is_null();
    new.fill("/ipFamilyPolicy", if takes_any_family { "RequireDualStack" } else { "SingleStack" });
    let is_single_stack = new["ipFamilyPolicy"] == "SingleStack";
    for field in ["/clusterIPs", "/ipFamilies"] {
        if let [primary, _] = new.at(field).items()
            && is_single_stack
            && old.at(field) == new.at(field)
        {
            new.set(field, vec![primary.clone()]);
        }
    }

    // The server leaves a `PreferDualStack` Service as it is while these stay the same.
    let is_settled = new["ipFamilyPolicy"] == "PreferDualStack"
        && ["type", "ipFamilyPolicy", "clusterIPs", "ipFamilies"].iter().all(|key| old[key] == new[key]);
    let mut families = new["ipFamilies"].items().to_vec();
    let of_addresses = new["clusterIPs"].items().iter().skip(families.len()).map_while(ip_family);
    families.extend(of_addresses.map(Value::from));
    if families.is_empty() {
        // The cluster's own families, of which the old ones are the best evidence.
        let count = if is_single_stack { 1 } else { 2 };
        families.extend(old["ipFamilies"].items().iter().take(count).cloned());
    }
    if let [primary] = families.as_slice()
        && takes_any_family
        && !is_single_stack
        && !is_settled
    {
        families.push(if primary == "IPv4" { "IPv6" } else { "IPv4" }.into());
    }
    if !families.is_empty() {
        new.set("/ipFamilies", families);
    }
}

/// A port with no node port gets the one that the port of its name had, unless that is now taken.
fn keep_node_ports(old: &Value, new: &mut Value) {
    let taken = node_ports(new);
    let name = |port: &Value| port["name"].as_str().unwrap_or_default().to_owned();
    let had = old["ports"].items().iter().map(|port| (name(port), port["nodePort"].as_i64())).into_map();
    for port in new.items_mut("/ports") {
        let node_port = had.get(&name(port)).copied().flatten();
        port.fill("/nodePort", node_port.filter(|number| !taken.contains(number)));
    }
}

fn node_ports(spec: &Value) -> BTreeSet<i64> {
    spec["ports"].items().iter().filter_map(|port| port["nodePort"].as_i64()).into_set()
}
