use super::prelude::*;
use crate::apply::service::{
    TYPE_DEPENDENT, has_cluster_ip, has_health_check, has_node_ports, ip_family, is_headless,
    is_load_balancer,
};

pub(super) const RULE: Rule = Rule {
    id: "update/service",
    severity: Severity::Error,
    summary: "A Service changes its address, or keeps a field that its new type forbids",
    why: "These are immutable once set: the cluster IP, its family, the load balancer class and the health \
          check port. A headless Service stays headless, even if the manifest no longer says so.",
    bad: "
# The live Service has clusterIP: 10.96.0.40.
metadata: {name: checkout}
spec: {clusterIP: None}
",
    good: "
metadata: {name: checkout-headless}
spec: {clusterIP: None}
",
    subjects: &[Kind::SERVICE],
    check,
};

const NEW_SERVICE: &str = "restore the live value, or create a Service with a new name; recreating this one would interrupt its \
     traffic";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    let (old, new) = (update.old("/spec"), update.next("/spec"));
    if has_cluster_ip(old)
        && has_cluster_ip(new)
        && old["clusterIP"] != new["clusterIP"]
        && !old["clusterIP"].is_null()
    {
        update.forbid_change(cx, "/spec/clusterIP", NEW_SERVICE);
    } else if let Some((field, problem, help)) = address_fault(old, update.prediction.merged.at("/spec"), new)
    {
        update.refuse(cx, update.locate(field), problem, help);
    }
    if is_load_balancer(old) && is_load_balancer(new) {
        update.forbid_change(cx, "/spec/loadBalancerClass", NEW_SERVICE);
    }
    if has_health_check(old) && has_health_check(new) && !old["healthCheckNodePort"].is_null() {
        update.forbid_change(cx, "/spec/healthCheckNodePort", NEW_SERVICE);
    }

    let forbidden =
        TYPE_DEPENDENT.iter().filter(|(_, is_allowed)| !is_allowed(new)).map(|(field, _)| field.to_string());
    let source_ranges = (!is_load_balancer(new)).then(|| "/loadBalancerSourceRanges".to_owned());
    let ports = if new["type"] == "ClusterIP" { new["ports"].items().len() } else { 0 };
    let node_ports = (0..ports).map(|index| format!("/ports/{index}/nodePort"));
    let set = forbidden.chain(source_ranges).chain(node_ports).filter(|field| !new.at(field).is_null());
    // To locate a port takes a search of them all.
    for field in set.take(20) {
        let name = field.rsplit('/').next().unwrap_or_default();
        update.refuse(
            cx,
            update.locate(&format!("/spec{field}")),
            &format!("`{name}` is not allowed with this Service type and traffic policy"),
            "remove it from the manifest, or from the live object if another manager set it",
        );
    }
}

/// The field at fault, the problem and the help, when the primary address itself is unchanged.
fn address_fault(
    old: &Value,
    merged: &Value,
    new: &Value,
) -> Option<(&'static str, &'static str, &'static str)> {
    let (addresses, families) = (new["clusterIPs"].items(), new["ipFamilies"].items());
    let is_single_stack = new["ipFamilyPolicy"] == "SingleStack";
    let is_cut = |field: &str| (1..old[field].items().len()).contains(&merged[field].items().len());
    let is_other_family = |(ip, family): (&Value, &Value)| ip_family(ip).is_some_and(|own| family != own);
    Some(if !has_cluster_ip(new) {
        return None;
    } else if is_headless(new) && has_node_ports(new) {
        ("/spec/type", "a headless Service cannot have node ports or a load balancer", NEW_SERVICE)
    } else if addresses.iter().zip(old["clusterIPs"].items()).any(|(new, old)| new != old) {
        ("/spec/clusterIPs", "`spec.clusterIPs` cannot change", NEW_SERVICE)
    } else if addresses.iter().zip(families).any(is_other_family) {
        ("/spec/ipFamilies", "the Service keeps a cluster IP of another family", NEW_SERVICE)
    } else if is_single_stack && addresses.len().max(families.len()) > 1 {
        let help = "set `ipFamilyPolicy` to `PreferDualStack` or `RequireDualStack`";
        ("/spec/ipFamilies", "`ipFamilyPolicy` stays `SingleStack`, which allows one family", help)
    } else if !is_single_stack && (is_cut("clusterIPs") || is_cut("ipFamilies")) {
        let help = "set `ipFamilyPolicy: SingleStack`";
        ("/spec/ipFamilies", "a dual-stack Service cannot give up its second family", help)
    } else {
        return None;
    })
}
