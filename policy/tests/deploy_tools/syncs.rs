//! What an Argo CD sync does to the fields that a Rollout or an autoscaler writes.

use super::*;

const ROLLOUT: &str = "
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: cart, namespace: shop}
spec:
  strategy:
    canary:
      stableService: stable
      canaryService: canary
      trafficRouting: {traefik: {weightedTraefikServiceName: cart}}
";
const SERVICE: &str =
    "{apiVersion: v1, kind: Service, metadata: {name: stable}, spec: {selector: {app: cart}}}";
const AUTOSCALER: &str = "
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: cart}
spec: {scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: cart}, maxReplicas: 9}
";
const LEFT_OUT: &str = "[{name: stable}, {name: canary}]";
const STATED: &str = "[{name: stable, weight: 100}, {name: canary, weight: 0}]";
const IGNORE_WEIGHTS: &str = "spec: {ignoreDifferences: [{group: traefik.io, kind: TraefikService, \
                              jqPathExpressions: ['.spec.weighted.services[].weight']}]}";

const DROPS: &[&str] = &["conflict/sync-drops-weights"];
const FIGHTS: &[&str] = &["conflict/self-heal-routing"];
const REPLACES: &[&str] = &["conflict/replace-sync"];
const NONE: &[&str] = &[];

fn routed(services: &str, application: &Value) -> Call {
    let split = json!({"apiVersion": "traefik.io/v1alpha1", "kind": "TraefikService", "metadata": {"name": "cart"},
                       "spec": {"weighted": {"services": yaml(services)}}});
    Call::of(&yaml(ROLLOUT)).beside(&split).deployed_by(application)
}

fn healing(options: &str) -> Value {
    application(&format!("{{automated: {{selfHeal: true}}, syncOptions: [{options}]}}"))
}

fn manual(options: &str) -> Value {
    application(&format!("syncOptions: [{options}]"))
}

#[test]
fn a_full_sync_drops_the_weights_that_git_leaves_out() {
    for (application, expected) in [
        (healing(""), DROPS),
        (manual(""), DROPS),
        (manual("RespectIgnoreDifferences=true"), DROPS),
        (manual("ApplyOutOfSyncOnly=true, ServerSideApply=true"), DROPS),
        (healing("ApplyOutOfSyncOnly=true"), NONE),
        (with(&healing("RespectIgnoreDifferences=true"), IGNORE_WEIGHTS), NONE),
        (healing("ApplyOutOfSyncOnly=true, ServerSideApply=true"), FIGHTS),
    ] {
        assert_eq!(routed(LEFT_OUT, &application).rules("conflict/"), expected, "{application}");
    }
    assert_eq!(routed(STATED, &manual("")).rules("conflict/"), NONE);
}

#[test]
fn a_server_side_diff_sees_the_weights_that_git_leaves_out() {
    let plain = healing("ApplyOutOfSyncOnly=true");
    let with_option = |option| annotated(&plain, &format!("argocd.argoproj.io/compare-options: '{option}'"));
    let diffing = with_option("IncludeMutationWebhook=true, ServerSideDiff=true");
    assert_eq!(routed(LEFT_OUT, &diffing).rules("conflict/"), FIGHTS);
    assert_eq!(routed(LEFT_OUT, &with(&diffing, IGNORE_WEIGHTS)).rules("conflict/"), NONE);

    let set = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "spec": {"template": diffing}});
    assert_eq!(routed(LEFT_OUT, &set).rules("conflict/"), FIGHTS);

    let for_all = yaml(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cmd-params-cm}, \
         data: {controller.diff.server.side: 'true'}}",
    );
    assert_eq!(routed(LEFT_OUT, &plain).beside(&for_all).rules("conflict/"), FIGHTS);
    assert_eq!(
        routed(LEFT_OUT, &with_option("ServerSideDiff=false")).beside(&for_all).rules("conflict/"),
        NONE
    );
}

#[test]
fn the_advice_ignores_only_the_weights_and_freezes_no_route() {
    let help = |application: &Value| routed(STATED, application).problems("conflict/").remove(0).help;
    for application in [healing(""), with(&healing(""), IGNORE_WEIGHTS)] {
        let help = help(&application);
        assert!(
            help.contains("ApplyOutOfSyncOnly=true") && !help.contains("RespectIgnoreDifferences"),
            "{help}"
        );
    }
    assert!(help(&healing("")).contains("['.spec.weighted.services[]?.weight']"));
    assert!(
        help(&healing("RespectIgnoreDifferences=true")).contains("remove `RespectIgnoreDifferences=true`")
    );
    assert_eq!(
        routed(STATED, &with(&healing("ApplyOutOfSyncOnly=true"), IGNORE_WEIGHTS)).rules("conflict/"),
        NONE
    );
}

#[test]
fn a_replacement_resets_an_autoscaled_size() {
    let rules = |rollout: &Value, application: &Value| {
        Call::of(rollout).beside(&yaml(AUTOSCALER)).deployed_by(application).rules("conflict/")
    };
    let ignoring =
        "spec: {ignoreDifferences: [{group: argoproj.io, kind: Rollout, jsonPointers: [/spec/replicas]}]}";
    let rollout = yaml(ROLLOUT);
    assert_eq!(rules(&rollout, &healing("")), NONE);
    assert_eq!(rules(&rollout, &manual("Replace=true, ApplyOutOfSyncOnly=true")), REPLACES);
    assert_eq!(rules(&rollout, &with(&manual("Replace=true"), ignoring)), REPLACES);
    assert_eq!(
        rules(&rollout, &with(&manual("Replace=true, RespectIgnoreDifferences=true"), ignoring)),
        NONE
    );
    assert_eq!(
        rules(&annotated(&rollout, "argocd.argoproj.io/sync-options: Replace=true"), &manual("")),
        REPLACES
    );
}

#[test]
fn a_replacement_drops_a_services_pod_hash() {
    for (options, expected) in [
        ("", NONE),
        ("Replace=true", REPLACES),
        ("Replace=true, ApplyOutOfSyncOnly=true", NONE),
        ("Replace=true, ApplyOutOfSyncOnly=true, ServerSideApply=true", REPLACES),
        ("ServerSideApply=true", FIGHTS),
    ] {
        let call = Call::of(&yaml(ROLLOUT)).beside(&yaml(SERVICE)).deployed_by(&healing(options));
        assert_eq!(call.rules("conflict/"), expected, "{options}");
    }
}
