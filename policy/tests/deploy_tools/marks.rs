//! What a deployer or the server adds is no drift.

use rollguard_policy::api::drift::Status;

use super::*;

const HELM: &str = "metadata: {labels: {app.kubernetes.io/managed-by: Helm}, \
                    annotations: {meta.helm.sh/release-name: cart, meta.helm.sh/release-namespace: shop}}";
const FLUX_HELM: &str =
    "metadata: {labels: {helm.toolkit.fluxcd.io/name: cart, helm.toolkit.fluxcd.io/namespace: flux}}";
const FLUX: &str = "metadata: {labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux}}";
const TRACKING_ID: &str =
    "metadata: {annotations: {argocd.argoproj.io/tracking-id: 'cart:/ConfigMap:shop/cart'}}";
const INSTANCE: &str = "metadata: {labels: {app.kubernetes.io/instance: cart}}";

fn config_map() -> Value {
    yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: cart, namespace: shop}, data: {level: info}}")
}

fn marked(object: &Value, marks: &[&str]) -> Value {
    marks.iter().fold(object.clone(), |object, patch| with(&object, patch))
}

#[test]
fn marks_stay_and_a_dropped_label_goes() {
    let deployers: &[(&str, &[&str])] = &[
        ("helm", &[HELM]),
        ("terraform-provider-helm", &[HELM]),
        ("helm-controller", &[HELM, FLUX_HELM]),
        ("kustomize-controller", &[FLUX]),
        ("argocd-controller", &[TRACKING_ID]),
        ("argocd-controller", &[INSTANCE]),
        ("argocd-controller", &[TRACKING_ID, INSTANCE]),
    ];
    let (bare, labelled) = (config_map(), with(&config_map(), "metadata: {labels: {team: a}}"));
    for (manager, marks) in deployers {
        let fresh = Call::of(&bare).over(&applied(&marked(&bare, marks), manager)).diff();
        assert_eq!(fresh.status, Status::InSync, "{manager} {marks:?}");
        assert!(!fresh.ignored.is_empty());
        assert!(fresh.ignored.iter().all(|it| it.reason.starts_with("added by")), "{:?}", fresh.ignored);

        let changes = Call::of(&bare).over(&applied(&marked(&labelled, marks), manager)).changes();
        assert!(matches!(&changes[..], [field] if field.starts_with("metadata.labels")), "{changes:?}");
    }
}

#[test]
fn marks_stay_in_a_client_side_sync() {
    let sent = marked(&config_map(), &[TRACKING_ID]);
    let mut live = sent.clone();
    live["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
        sent.to_string().into();
    for live in [stored(&live, &[owner("argocd-controller", "Update", &live)]), live] {
        assert_eq!(Call::of(&config_map()).over(&live).diff().status, Status::InSync);
    }
}

#[test]
fn a_mark_overrides_the_manifest() {
    let chart = with(&config_map(), "metadata: {labels: {app.kubernetes.io/managed-by: us}}");
    let sent = marked(&chart, &[HELM]);
    for operation in ["Apply", "Update"] {
        let live = stored(&sent, &[owner("helm", operation, &sent)]);
        assert_eq!(Call::of(&chart).over(&live).diff().status, Status::InSync);
    }

    let chart = with(&config_map(), "metadata: {labels: {app.kubernetes.io/instance: other}}");
    let status =
        |marks| Call::of(&chart).over(&applied(&marked(&chart, marks), "argocd-controller")).diff().status;
    assert_eq!(status(&[INSTANCE]), Status::InSync);
    assert_eq!(status(&[INSTANCE, TRACKING_ID]), Status::Changed);
}

#[test]
fn another_tools_label_is_the_manifests_own() {
    let managed_by = "metadata: {labels: {app.kubernetes.io/managed-by: Helm}}";
    for (manager, label) in
        [("argocd-controller", managed_by), ("helm", INSTANCE), ("ci", INSTANCE), ("kubectl", FLUX)]
    {
        let live = applied(&marked(&config_map(), &[label]), manager);
        assert_eq!(Call::of(&config_map()).over(&live).diff().status, Status::Changed, "{manager}");
    }
}

#[test]
fn common_metadata_is_added_when_the_deployer_is_given() {
    let live =
        applied(&marked(&config_map(), &[FLUX, "metadata: {labels: {team: a}}"]), "kustomize-controller");
    let changes = |spec| Call::of(&config_map()).over(&live).deployed_by(&kustomization(spec)).changes();
    assert!(changes("commonMetadata: {labels: {team: a}}").is_empty());
    assert_eq!(changes("commonMetadata: {labels: {team: b}}"), ["metadata.labels.team"]);
}

#[test]
fn a_manifest_does_not_differ_from_itself() {
    for (kind, spec) in [
        ("Service", "{selector: {app: cart}, ports: [{port: 80}]}"),
        ("Service", "{clusterIP: None}"),
        ("Service", "{type: LoadBalancer, clusterIP: 10.0.0.9, ports: [{port: 80}]}"),
        ("Service", "{ipFamilyPolicy: SingleStack, clusterIPs: [10.0.0.9]}"),
        ("PersistentVolumeClaim", "{dataSource: {kind: PersistentVolumeClaim, name: old}}"),
    ] {
        let manifest =
            yaml(&format!("{{apiVersion: v1, kind: {kind}, metadata: {{name: cart}}, spec: {spec}}}"));
        assert_eq!(Call::of(&manifest).over(&manifest).changes(), [""; 0], "{spec}");
        assert_eq!(Call::of(&manifest).over(&manifest).rules("update/"), [""; 0], "{spec}");
    }
}

#[test]
fn a_hook_that_is_not_kept_is_not_missing() {
    for (annotations, status) in [
        ("helm.sh/hook: test", Status::InSync),
        ("helm.sh/hook: pre-upgrade", Status::InSync),
        (
            "argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded",
            Status::InSync,
        ),
        ("helm.sh/hook: 'pre-install,pre-upgrade'", Status::Missing),
        ("argocd.argoproj.io/hook: PreSync", Status::Missing),
        ("team: a", Status::Missing),
    ] {
        assert_eq!(Call::of(&annotated(&config_map(), annotations)).diff().status, status, "{annotations}");
    }
}
