//! One look, and the account of it.

use super::Phase::*;
use super::*;

fn facts(account: &Account, topic: &str) -> String {
    let texts = account.facts.iter().filter(|fact| fact.topic == topic).map(|fact| fact.text.as_str());
    texts.collect::<Vec<_>>().join("\n")
}

fn next(account: &Account) -> Vec<String> {
    account.next.iter().map(|command| command.words.join(" ")).collect()
}

fn progressed_at(minutes: i64) -> Value {
    json!({"conditions": [{"type": "Progressing", "status": "True", "lastTransitionTime": minute(0), "lastUpdateTime": minute(minutes)}]})
}

#[test]
fn one_look_goes_by_the_controllers_last_progress() {
    let mut story = Story::canary(true);
    story.status(progressed_at(20));
    assert_eq!(story.account(29).verdict.phase, Progressing);
    assert_eq!(story.account(45).verdict.since, Some(minute(30)));
    assert_eq!(Story::canary(true).account(45).verdict.phase, Progressing);
}

#[test]
fn a_crash_loop_does_not_hide_behind_the_controllers_progress() {
    let mut story = Story::canary(true);
    story.status(progressed_at(44)).status(json!({"stableRS": "older"})).related.push(pod(
        "web-a",
        "new",
        (1, 44),
        false,
        9,
    ));
    let account = story.account(45);
    assert_eq!(account.verdict.since, Some(minute(11)));
    assert_eq!(facts(&account, "sick"), "the new version");
    assert!(facts(&account, "new").ends_with("CrashLoopBackOff (`app`): web-a (9 restarts)"));
    assert_eq!(
        next(&account),
        [
            "kubectl logs web-a -c app --previous -n shop",
            "kubectl argo rollouts abort web -n shop",
            "kubectl argo rollouts undo web --to-revision=1 -n shop",
        ]
    );
}

#[test]
fn one_look_sees_a_spec_that_has_long_been_ignored() {
    let managed = json!([{"time": minute(5), "fieldsV1": {"f:spec": {}}}, {"time": minute(40), "fieldsV1": {"f:status": {}}}]);
    let mut story = Story::canary(true);
    story.patch(json!({"metadata": {"generation": 3, "managedFields": managed}, "status": {"observedGeneration": "2"}}));
    assert_eq!(story.account(45).verdict.since, Some(minute(15)));
}

#[test]
fn one_look_tells_a_fresh_crash_in_a_pause_from_an_old_one() {
    for (changed, restarts, phase) in [(299, 1, Waiting), (200, 1, Stalled), (299, 9, Stalled)] {
        let mut story = paused(json!({}));
        story.up(9).related.push(pod("web-a", "new", (0, changed), false, restarts));
        assert_eq!(story.account(300).verdict.phase, phase);
    }
}

#[test]
fn a_healthy_pause_says_since_when_and_offers_to_promote() {
    let account = paused(json!({"duration": "1h"})).account(20);
    let step = "2 of 3 (pause: 1h), since 2026-03-02T09:00:00Z (20m ago), until 2026-03-02T10:00:00Z";
    assert_eq!((facts(&account, "step").as_str(), facts(&account, "sick").as_str()), (step, ""));
    assert_eq!(next(&account)[0], "kubectl argo rollouts promote web -n shop");
}

#[test]
fn with_a_sick_stable_side_nothing_offers_to_go_back_or_on() {
    let mut story = paused(json!({}));
    routed(&mut story, 0).pods((10, 10), (40, 90)).related.push(pod("web-old", "older", (0, 0), false, 4));
    let account = story.account(20);
    assert_eq!(
        (account.verdict.phase, facts(&account, "sick").starts_with("the stable version")),
        (Stalled, true)
    );
    assert_eq!(
        next(&account),
        ["kubectl logs web-old -c app --previous -n shop", "rollguard check --cluster -n shop"]
    );
}

#[test]
fn a_failed_analysis_shows_its_value_and_its_condition() {
    let run = |name: &str, value: &str, created| {
        let measurements =
            json!([{"phase": "Failed", "value": value}, {"phase": "Successful", "value": "[1]"}]);
        json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "AnalysisRun",
            "metadata": {"name": name, "namespace": "shop", "creationTimestamp": minute(created), "ownerReferences": [{"name": "web"}]},
            "spec": {"args": [{"name": "token", "value": "hunter2"}], "metrics": [{"name": "rate", "successCondition": "result[0] >= 0.95"}]},
            "status": {"phase": "Failed", "metricResults": [{"name": "rate", "phase": "Failed", "failed": 2, "measurements": measurements}]},
        })
    };
    for named in [json!({"name": "second", "status": "Failed"}), json!(null)] {
        let mut story = Story::canary(true);
        story.status(json!({"abort": true, "canary": {"currentStepAnalysisRunStatus": named}}));
        story.related.extend([run("second", "[0.62]", 5), run("first", "[0.1]", 1)]);
        let account = story.account(9);
        let expected = "AnalysisRun second is Failed\nmetric rate: measured [0.62], successCondition `result[0] >= 0.95`, 2 failed";
        assert_eq!(facts(&account, "analysis"), expected);
        assert!(next(&account).contains(&"kubectl argo rollouts retry rollout web -n shop".to_owned()));
        assert!(account.rules.iter().any(|rule| rule.starts_with("analysis/")));
    }
}

#[test]
fn each_routers_weights_are_held_against_the_controllers() {
    let object = |version: &str, kind: &str, name: &str, rest: Value| {
        let mut object =
            json!({"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": "shop"}});
        merge(&mut object, rest);
        object
    };
    let annotated = |name, key: &str, value: String| {
        object("networking.k8s.io/v1", "Ingress", name, json!({"metadata": {"annotations": {key: value}}}))
    };
    let both = |side: &dyn Fn(&str, u32) -> Value| json!([side("stable", 97), side("canary", 3)]);
    let hosts = both(&|host, weight| json!({"destination": {"host": host}, "weight": weight}));
    let backends =
        both(&|name, weight| json!({"name": name, "service": name, "ServiceName": name, "weight": weight}));
    let action = json!({"ForwardConfig": {"TargetGroups": backends}}).to_string();
    for (router, route) in [
        (
            json!({"istio": {"virtualService": {"name": "web"}}}),
            object(
                "networking.istio.io/v1",
                "VirtualService",
                "web",
                json!({"spec": {"http": [{"route": hosts}]}}),
            ),
        ),
        (
            json!({"smi": {}}),
            object(
                "split.smi-spec.io/v1alpha3",
                "TrafficSplit",
                "web",
                json!({"spec": {"backends": backends}}),
            ),
        ),
        (
            json!({"plugins": {"argoproj-labs/gatewayAPI": {"httpRoute": "web"}}}),
            object(
                "gateway.networking.k8s.io/v1",
                "HTTPRoute",
                "web",
                json!({"spec": {"rules": [{"backendRefs": backends}]}}),
            ),
        ),
        (
            json!({"nginx": {"stableIngress": "in"}}),
            annotated("web-in-canary", "nginx.ingress.kubernetes.io/canary-weight", "3".into()),
        ),
        (
            json!({"alb": {"ingress": "in", "servicePort": 80}}),
            annotated("in", "alb.ingress.kubernetes.io/actions.stable", action),
        ),
    ] {
        let mut story = paused(json!({}));
        routed(&mut story, 10).workload["spec"]["strategy"]["canary"]["trafficRouting"] = router;
        let wanted = crate::progress::explain_references(&story.workload.to_string(), &[]).unwrap();
        assert!(
            wanted.iter().any(|it| it.target.name.as_deref() == route["metadata"]["name"].as_str()),
            "{route}"
        );
        story.related.push(route);
        let traffic = facts(&story.account(5), "traffic");
        assert!(
            traffic.starts_with("asked for 10% on the canary, and the controller last set 10%\n"),
            "{traffic}"
        );
        assert!(traffic.ends_with("gives the canary 3%, which is not what the controller set"), "{traffic}");
    }
}

#[test]
fn a_canary_that_failed_shows_its_own_warnings() {
    let event = |about: &str, kind: &str, message: &str| {
        json!({
            "apiVersion": "v1", "kind": "Event", "metadata": {"name": message, "namespace": "shop"}, "type": kind, "count": 5,
            "involvedObject": {"kind": about, "name": "web"}, "message": message, "lastTimestamp": minute(0),
        })
    };
    let mut story = flagger::canary("Failed");
    story.related.extend([
        event("Canary", "Warning", "success rate 62% < 99%"),
        event("Canary", "Normal", "a"),
        event("Service", "Warning", "b"),
    ]);
    let account = story.account(3);
    assert_eq!(facts(&account, "event"), "success rate 62% < 99% (5 times, last 3m ago)");
    assert!(next(&account).contains(&"kubectl rollout restart deployment/web -n shop".to_owned()));
}

#[test]
fn only_the_kubelets_harmless_messages_are_shown() {
    for (reason, is_shown) in
        [("CreateContainerConfigError", true), ("ErrImagePull", true), ("RunContainerError", false)]
    {
        let mut story = Story::canary(true);
        let mut pod = pod("web-a", "new", (0, 0), false, 0);
        pod["status"]["containerStatuses"][0]["state"] =
            json!({"waiting": {"reason": reason, "message": "the words"}});
        story.related.push(pod);
        assert_eq!(facts(&story.account(1), "new").contains("the words"), is_shown);
    }
}
