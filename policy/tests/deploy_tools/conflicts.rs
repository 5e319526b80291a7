//! Helm 4 does not take a field from another manager.

use super::*;

fn routes(canary: u32) -> Value {
    let route = json!([{"destination": {"host": "stable"}, "weight": 100 - canary},
                       {"destination": {"host": "canary"}, "weight": canary}]);
    json!({"apiVersion": "networking.istio.io/v1", "kind": "VirtualService", "metadata": {"name": "cart"},
           "spec": {"hosts": ["cart"], "http": [{"route": route}]}})
}

/// The routes after Argo Rollouts has written that weight.
fn shifted(canary: u32, manager: &str, operation: &str) -> Value {
    let deployer = owner(manager, operation, &yaml("spec: {hosts: []}"));
    stored(&routes(canary), &[deployer, owner("rollouts-controller", "Update", &yaml("spec: {http: []}"))])
}

fn conflicts(call: Call) -> Vec<String> {
    call.problems("update/field-conflict").into_iter().map(|finding| finding.location.path).collect()
}

#[test]
fn weights_that_a_rollout_wrote_are_a_conflict() {
    let upgrade = || Call::of(&routes(0)).over(&shifted(20, "helm", "Apply"));
    assert_eq!(conflicts(upgrade()), ["/spec/http"]);
    assert_eq!(conflicts(upgrade().set("field-manager", "helm")), ["/spec/http"]);
}

#[test]
fn an_equal_value_or_helms_own_is_none() {
    assert!(conflicts(Call::of(&routes(0)).over(&shifted(0, "helm", "Apply"))).is_empty());
    assert!(conflicts(Call::of(&routes(0)).over(&applied(&routes(20), "helm"))).is_empty());
    let new_host = with(&routes(0), "spec: {hosts: [shop]}");
    assert!(conflicts(Call::of(&new_host).over(&shifted(0, "helm", "Apply"))).is_empty());
}

#[test]
fn helm_3_and_the_tools_that_force_meet_none() {
    for (manager, operation) in
        [("helm", "Update"), ("helm-controller", "Apply"), ("argocd-controller", "Apply")]
    {
        let call = Call::of(&routes(0)).over(&shifted(20, manager, operation)).set("field-manager", manager);
        assert!(conflicts(call).is_empty(), "{manager}");
    }
}

#[test]
fn a_services_selector_is_owned_whole() {
    let service =
        yaml("{apiVersion: v1, kind: Service, metadata: {name: cart}, spec: {selector: {app: cart}}}");
    for (writer, patch) in
        [("rollouts-controller", "rollouts-pod-template-hash: a1"), ("flagger", "app: cart-primary")]
    {
        let live = with(&service, &format!("spec: {{selector: {{{patch}}}}}"));
        let helm = owner("helm", "Apply", &yaml("spec: {type: ClusterIP}"));
        let live = stored(&live, &[helm, owner(writer, "Update", &yaml("spec: {selector: {}}"))]);
        assert_eq!(conflicts(Call::of(&service).over(&live)), ["/spec/selector"]);
    }
}
