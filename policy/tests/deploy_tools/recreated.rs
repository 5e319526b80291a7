//! An object that is recreated or skipped gets no update to refuse.

use super::*;

const UPGRADE_HOOK: &str = "helm.sh/hook: pre-upgrade";
const SYNC_HOOK: &str = "argocd.argoproj.io/hook: PreSync";

fn job(image: &str, annotations: &str) -> Value {
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "run", "image": image}]});
    let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "migrate"},
                     "spec": {"template": {"spec": pod}}});
    annotated(&job, annotations)
}

/// A new image, over a Job that `patch` completes.
fn new_image(annotations: &str, patch: &str) -> Call {
    Call::of(&job("run:2", annotations)).over(&with(&job("run:1", annotations), patch))
}

fn is_refused(call: Call) -> bool {
    !call.problems("update/").is_empty()
}

#[test]
fn annotations_decide_whether_an_update_is_sent() {
    for (annotations, expected) in [
        ("team: a", true),
        (UPGRADE_HOOK, false),
        (SYNC_HOOK, false),
        ("argocd.argoproj.io/hook: Skip", false),
        ("helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-failed", false),
        ("helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed", true),
        ("helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: 'hook-failed, before-hook-creation'", false),
        ("argocd.argoproj.io/hook: Sync, argocd.argoproj.io/hook-delete-policy: HookFailed", true),
        ("argocd.argoproj.io/hook: Sync, helm.sh/hook-delete-policy: hook-failed", true),
        ("argocd.argoproj.io/sync-options: 'Force=true,Replace=true'", false),
        ("argocd.argoproj.io/sync-options: Force=true", false),
        ("argocd.argoproj.io/sync-options: 'Force=true,ServerSideApply=true'", true),
        ("argocd.argoproj.io/sync-options: Replace=true", true),
        ("kustomize.toolkit.fluxcd.io/force: Enabled", false),
        ("kustomize.toolkit.fluxcd.io/force: disabled", true),
        ("kustomize.toolkit.fluxcd.io/ssa: IfNotPresent", false),
        ("kustomize.toolkit.fluxcd.io/reconcile: disabled", false),
    ] {
        assert_eq!(is_refused(new_image(annotations, "metadata: {uid: a1}")), expected, "{annotations}");
    }
}

#[test]
fn a_hook_that_outlived_its_policy_is_updated() {
    for (annotations, cure) in [
        (format!("{UPGRADE_HOOK}, helm.sh/hook-delete-policy: hook-succeeded"), "before-hook-creation"),
        (format!("{SYNC_HOOK}, argocd.argoproj.io/hook-delete-policy: HookSucceeded"), "BeforeHookCreation"),
    ] {
        let failed = new_image(&annotations, "status: {conditions: [{type: Failed, status: 'True'}]}");
        assert!(failed.problems("update/job")[0].help.contains(cure));
        assert!(is_refused(new_image(&annotations, "metadata: {uid: a1}")));
        assert!(!is_refused(new_image(
            &annotations,
            "{metadata: {uid: a1}, status: {active: 1, failed: 1}}"
        )));
        assert!(!is_refused(new_image(&annotations, "{}")), "an earlier revision's hook is gone");
    }
}

#[test]
fn a_tool_reads_only_its_own_annotations() {
    for (annotations, manager, expected) in [
        (UPGRADE_HOOK, "argocd-controller", false),
        (UPGRADE_HOOK, "helm-controller", false),
        (UPGRADE_HOOK, "kustomize-controller", true),
        (UPGRADE_HOOK, "kubectl", true),
        (SYNC_HOOK, "helm", true),
        ("kustomize.toolkit.fluxcd.io/force: enabled", "argocd-controller", true),
    ] {
        let call = new_image(annotations, "{}").set("field-manager", manager);
        assert_eq!(is_refused(call), expected, "{annotations} by {manager}");
    }
}

#[test]
fn a_deployers_options_count() {
    let forced = "argocd.argoproj.io/sync-options: Force=true";
    for (annotations, deployer, expected) in [
        ("team: a", kustomization("force: true"), false),
        ("team: a", kustomization("force: false"), true),
        ("team: a", application("syncOptions: [Force=true]"), true),
        (forced, application("syncOptions: [ServerSideApply=true]"), true),
        (forced, application("syncOptions: [ServerSideApply=true, Replace=true]"), false),
    ] {
        assert_eq!(is_refused(new_image(annotations, "{}").deployed_by(&deployer)), expected, "{deployer}");
    }
}

#[test]
fn forcing_everything_is_a_warning_where_data_is_lost() {
    let old = yaml(
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {storageClassName: a}}",
    );
    let new = with(&old, "spec: {storageClassName: b}");
    let problems =
        |new| Call::of(new).over(&old).deployed_by(&kustomization("force: true")).problems("update/");
    let [finding] = &problems(&new)[..] else { panic!() };
    assert_eq!(finding.severity, Severity::Warning);
    assert!(finding.message.contains("Flux will delete"));
    assert!(problems(&annotated(&new, "kustomize.toolkit.fluxcd.io/force: enabled")).is_empty());
}

#[test]
fn force_does_not_mend_a_repeated_key() {
    let old = job("run:1", "kustomize.toolkit.fluxcd.io/force: enabled");
    let new =
        with(&old, "spec: {template: {spec: {containers: [{name: run, env: [{name: A}, {name: A}]}]}}}");
    assert_eq!(
        Call::of(&new).over(&applied(&old, "kustomize-controller")).rules("update/"),
        ["update/list-key"]
    );
}

#[test]
fn a_replacement_drops_what_the_manifest_leaves_out() {
    let replacing = application("syncOptions: [Replace=true]");
    let manifest =
        yaml("{apiVersion: apps/v1, kind: Deployment, metadata: {name: cart}, spec: {minReadySeconds: 5}}");
    let live = annotated(&with(&manifest, "spec: {replicas: 7}"), "deployment.kubernetes.io/revision: '3'");
    let scaled = owner("kube-controller-manager", "Update", &yaml("spec: {replicas: 7}"));
    let live = stored(&live, &[owner("argocd-controller", "Update", &manifest), scaled]);
    assert!(Call::of(&manifest).over(&live).changes().is_empty());
    let replaced = Call::of(&manifest).over(&live).deployed_by(&replacing).diff();
    let [change] = &replaced.changes[..] else { panic!("{:?}", replaced.changes) };
    assert_eq!((change.path.as_str(), change.desired.as_deref()), ("/spec/replicas", Some("1")));
    assert_eq!(replaced.caveats[0].code, "replaced");

    let manifest = job("run:1", "team: a");
    let live = with(&manifest, "spec: {selector: {matchLabels: {controller-uid: a1}}}");
    let problems = Call::of(&manifest).over(&live).deployed_by(&replacing).problems("update/");
    assert!(problems[0].help.contains("Force=true"));
}
