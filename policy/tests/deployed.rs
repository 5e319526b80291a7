//! The settings by which a host tells how the objects were built and what deploys them.

use rollguard_policy::api::Setting;
use rollguard_policy::api::validate::{Finding, Request, Severity};
use rollguard_policy::validate;
use serde_json::{Value, json};

const ROLLOUT: &str = "
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: checkout, namespace: shop}
spec:
  replicas: 5
  template:
    spec:
      serviceAccountName: checkout
      containers:
        - name: app
          image: checkout:2
          env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}]
          envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: extra, optional: true}}]
  strategy:
    canary:
      stableService: stable
      canaryService: canary
      trafficRouting:
        istio: {virtualServices: [{name: checkout}, {name: edge.gateways}]}
";
const AUTOSCALER: &str = "
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: checkout, namespace: shop}
spec: {scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: checkout}, maxReplicas: 9}
";
const ROUTES: &str = "
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: checkout, namespace: shop}
spec:
  http: [{route: [{destination: {host: stable}, weight: 100}, {destination: {host: canary}, weight: 0}]}]
";
const FLUX: &str =
    "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps}}";

fn application(name: &str, namespace: &str) -> String {
    let spec =
        json!({"destination": {"namespace": namespace}, "syncPolicy": {"automated": {"selfHeal": true}}});
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": name}, "spec": spec})
        .to_string()
}

fn request(objects: &[&str], name: &str, value: &str) -> Request {
    let mut objects = objects.iter().map(|yaml| serde_saphyr::from_str::<Value>(yaml).unwrap().to_string());
    let settings = vec![Setting { name: name.into(), value: value.into() }];
    Request { subject: objects.next().unwrap(), previous: None, related: objects.collect(), settings }
}

fn found(rule: &str, request: &Request) -> Vec<Finding> {
    validate::check(request).unwrap().into_iter().filter(|finding| finding.rule == rule).collect()
}

fn paths(rule: &str, request: &Request) -> Vec<String> {
    found(rule, request).into_iter().map(|finding| finding.location.path).collect()
}

fn renamed(objects: &[&str], kind: &str, from: &str) -> Request {
    request(
        objects,
        "renames",
        &json!([{"kind": kind, "from": from, "to": format!("prod-{from}")}]).to_string(),
    )
}

#[test]
fn an_owner_that_is_named_is_not_guessed() {
    let (elsewhere, here) = (application("elsewhere", "default"), application("here", "shop"));
    let heals = |rule, owners| {
        let request = request(&[ROLLOUT, AUTOSCALER, ROUTES, &elsewhere, &here, FLUX], "owners", owners);
        let messages: String = found(rule, &request).into_iter().map(|finding| finding.message).collect();
        ["elsewhere", "here"].into_iter().find(|name| messages.contains(&format!("`{name}`")))
    };
    let (replicas, routing) = ("conflict/self-heal-replicas", "conflict/self-heal-routing");
    assert_eq!(heals(replicas, ""), Some("here"));
    assert_eq!(heals(replicas, "0=3"), Some("elsewhere"));
    assert_eq!(heals(replicas, "0=5"), None);
    assert_eq!(heals(replicas, "1=4"), None);
    assert_eq!(heals(routing, "0=5,2=3"), Some("elsewhere"));
    assert_eq!(heals(routing, "0=4"), None);
}

#[test]
fn a_setting_that_cannot_be_read_is_refused() {
    for (name, value) in [("owners", "0"), ("owners", "0=1"), ("renames", "[{}]"), ("base-containers", "3")] {
        let error = validate::check(&request(&[ROLLOUT], name, value)).unwrap_err();
        assert!(error.message.contains(name), "{}", error.message);
    }
}

const STRANDED: &str = "kustomize/stranded-reference";

#[test]
fn a_stranded_reference_takes_the_place_of_the_note() {
    let (request, field) = (renamed(&[ROLLOUT], "Service", "stable"), "/spec/strategy/canary/stableService");
    assert_eq!(paths(STRANDED, &request), [field]);
    let notes = paths("reference/not-found", &request);
    assert!(!notes.is_empty() && !notes.iter().any(|path| path == field));
}

#[test]
fn one_finding_has_every_field_spec_for_an_object() {
    let [finding] = &found(STRANDED, &renamed(&[ROLLOUT], "ConfigMap", "settings"))[..] else { panic!() };
    assert_eq!(finding.severity, Severity::Error);
    assert_eq!(
        finding.help,
        "add a file with `nameReference: [{kind: ConfigMap, fieldSpecs: [\
         {kind: Rollout, path: spec/template/spec/containers/env/valueFrom/configMapKeyRef/name}, \
         {kind: Rollout, path: spec/template/spec/containers/envFrom/configMapRef/name}]}]` \
         to the kustomization's `configurations`"
    );
    assert_eq!(found(STRANDED, &renamed(&[ROLLOUT], "Secret", "extra"))[0].severity, Severity::Warning);
}

#[test]
fn a_name_that_may_mean_another_object_is_not_stranded() {
    assert_eq!(found(STRANDED, &renamed(&[ROLLOUT], "VirtualService", "checkout")).len(), 1);
    assert!(found(STRANDED, &renamed(&[ROLLOUT, ROUTES], "VirtualService", "checkout")).is_empty());
    assert!(found(STRANDED, &renamed(&[ROLLOUT], "VirtualService", "edge")).is_empty());
    assert!(found(STRANDED, &renamed(&[ROLLOUT], "Secret", "settings")).is_empty());

    let Request { subject, settings, .. } = renamed(&[ROLLOUT], "ServiceAccount", "checkout");
    let asked = validate::references(&subject, &settings).unwrap();
    assert!(asked.iter().any(|reference| reference.target.kind == "ServiceAccount"));
}

#[test]
fn other_parts_of_a_release_are_stranded_too() {
    let canary =
        "{apiVersion: flagger.app/v1beta1, kind: Canary, spec: {targetRef: {kind: Deployment, name: web}}}";
    let template = "{apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, \
                    spec: {args: [{name: token, valueFrom: {secretKeyRef: {name: web, key: token}}}]}}";
    for (subject, kind, name, path) in [
        (AUTOSCALER, "Rollout", "checkout", "/spec/scaleTargetRef/name"),
        (canary, "Deployment", "web", "/spec/targetRef/name"),
        (template, "Secret", "web", "/spec/args/0/valueFrom/secretKeyRef/name"),
    ] {
        assert_eq!(paths(STRANDED, &renamed(&[subject], kind, name)), [path]);
    }
}

#[test]
fn lost_fields_and_containers_are_named() {
    let base = json!({
        "containers": [{"name": "app", "fields": ["env", "ports", "resources"]}, {"name": "proxy", "fields": []}],
        "initContainers": [{"name": "removed-on-purpose", "fields": ["image"]}],
    });
    let findings =
        found("kustomize/container-replaced", &request(&[ROLLOUT], "base-containers", &base.to_string()));
    assert_eq!(
        Vec::from_iter(findings.iter().map(|finding| finding.message.as_str())),
        [
            "a merge patch replaces `containers`, so `app` loses `ports` and `resources`",
            "a merge patch replaces `containers`, so the base's container `proxy` is lost",
        ]
    );
}
