//! A reference is an error only to an object that the cluster is known to lack.

use rollguard_policy::api::validate::{Finding, Severity};
use rollguard_policy::validate;
use serde_json::{Value, json};

use crate::{object, request, rollout, setting};

/// The one `reference/not-found`, when the cluster lacks these groups and kinds of the name `x`.
fn not_found(subject: &Value, absent: &[(&str, &str)]) -> Finding {
    let item = |(group, kind): &(&str, &str)| json!({"group": group, "kind": kind, "namespace": "shop", "name": "x"});
    let absent = setting("absent-objects", Value::from_iter(absent.iter().map(item)));
    let mut findings = validate::check(&request(std::slice::from_ref(subject), &[absent])).unwrap();
    findings.retain(|finding| finding.rule == "reference/not-found");
    assert_eq!(findings.len(), 1, "{findings:#?}");
    findings.remove(0)
}

#[test]
fn only_what_the_controller_validates_is_said_to_be_rejected() {
    let template = [("argoproj.io", "AnalysisTemplate")];
    let gate = rollout(json!({"steps": [{"analysis": {"templates": [{"templateName": "x"}]}}]}));
    let trial =
        rollout(json!({"steps": [{"experiment": {"analyses": [{"name": "a", "templateName": "x"}]}}]}));
    for (subject, is_rejected) in [(&gate, true), (&trial, false)] {
        let finding = not_found(subject, &template);
        assert_eq!(
            (finding.severity, finding.message.contains("InvalidSpec")),
            (Severity::Error, is_rejected)
        );
        assert_eq!(not_found(subject, &[("", "Service")]).severity, Severity::Note);
    }
}

#[test]
fn a_kind_with_two_groups_must_be_absent_from_both() {
    let subject = rollout(json!({"trafficRouting": {"traefik": {"weightedTraefikServiceName": "x"}}}));
    let groups = [("traefik.io", "TraefikService"), ("traefik.containo.us", "TraefikService")];
    assert_eq!(not_found(&subject, &groups[..1]).severity, Severity::Note);
    assert_eq!(not_found(&subject, &groups).severity, Severity::Error);
}

#[test]
fn a_new_routes_backend_may_yet_be_created() {
    let spec = json!({"rules": [{"backendRefs": [{"name": "x", "port": 80}]}]});
    let mut route = object("gateway.networking.k8s.io/v1", "HTTPRoute", "web", spec);
    assert_eq!(not_found(&route, &[("", "Service")]).severity, Severity::Warning);
    route["metadata"]["uid"] = "0a".into();
    assert_eq!(not_found(&route, &[("", "Service")]).severity, Severity::Error);
}
