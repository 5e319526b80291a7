//! The `plan` command.

use serde_json::{Value, json};

use super::{command, object, rollout};

fn text(input: &[Value]) -> String {
    let run = command("plan -", input);
    assert_eq!(run.code, 0, "{run:?}");
    run.stdout
}

fn template() -> Value {
    let metrics = json!([{"initialDelay": "30s", "interval": "1m", "count": 5}, {"name": "once"}]);
    object("argoproj.io/v1alpha1", "AnalysisTemplate", "errors", json!({"metrics": metrics}))
}

fn flagger(analysis: Value) -> [Value; 2] {
    let spec = json!({"targetRef": {"kind": "Deployment", "name": "web"}, "analysis": analysis});
    [
        object("flagger.app/v1beta1", "Canary", "web", spec),
        object("apps/v1", "Deployment", "web", json!({"replicas": 4})),
    ]
}

#[test]
fn with_no_router_the_pods_decide_the_share() {
    let first_stage = |flags| {
        let run = command(&format!("plan examples/traffic/release.yaml --format json {flags}"), &[]);
        let stage = &run.json()["plans"][0]["stages"][0];
        json!([
            stage["askedPercent"],
            stage["deliveredPercent"],
            stage["canary"]["pods"],
            stage["stable"]["pods"]
        ])
    };
    assert_eq!(first_stage(""), json!([10.0, 25.0, 1, 3]));
    assert_eq!(first_stage("--replicas 20"), json!([10.0, 10.0, 2, 18]));
    assert_eq!(first_stage("--replicas 0"), json!([10.0, 0.0, 0, 0]));
    insta::assert_snapshot!(command("plan examples/traffic/release.yaml --format markdown", &[]).stdout);
}

#[test]
fn a_routed_canary() {
    let steps = json!([
        {"setCanaryScale": {"replicas": 1}},
        {"setWeight": 30},
        {"analysis": {"templates": [{"templateName": "errors"}]}},
        {"setCanaryScale": {"matchTrafficWeight": true}},
        {"experiment": {"duration": "10m", "templates": [{"name": "trial", "weight": 10}]}},
        {"setWeight": 80},
        {"analysis": {"templates": [{"templateName": "absent"}]}},
    ]);
    let plan = |dynamic| {
        let canary = json!({"trafficRouting": {"istio": {}}, "dynamicStableScale": dynamic, "steps": steps});
        text(&[rollout(10, json!({"canary": canary})), template()])
    };
    insta::assert_snapshot!([plan(false), plan(true)].join("\n"));
}

#[test]
fn blue_green() {
    let analysis = json!({"templates": [{"templateName": "errors"}]});
    let strategy = json!({
        "previewReplicaCount": 1, "autoPromotionSeconds": 120,
        "prePromotionAnalysis": analysis, "postPromotionAnalysis": analysis,
    });
    insta::assert_snapshot!(text(&[rollout(4, json!({"blueGreen": strategy})), template()]));
}

#[test]
fn flagger_canaries() {
    let plans = [
        json!({"stepWeight": 20, "maxWeight": 50, "stepWeightPromotion": 40}),
        json!({"interval": "30s", "stepWeights": [1, 10], "mirror": true, "webhooks": [{"type": "confirm-promotion"}]}),
        json!({"iterations": 5}),
        json!({"stepWeights": [10, 5, 50]}),
    ];
    insta::assert_snapshot!(plans.map(|analysis| text(&flagger(analysis))).join("\n"));
}

#[test]
fn an_autoscaler_gives_the_size_when_the_rollout_does_not() {
    let subject = object("argoproj.io/v1alpha1", "Rollout", "web", json!({"strategy": {"canary": {}}}));
    let range =
        json!({"scaleTargetRef": {"kind": "Rollout", "name": "web"}, "minReplicas": 6, "maxReplicas": 9});
    let run = command(
        "plan - --format json",
        &[subject, object("autoscaling/v2", "HorizontalPodAutoscaler", "scaler", range)],
    );
    assert_eq!(run.json()["plans"][0]["replicas"], 6);
}

#[test]
fn a_name_stays_text() {
    let steps = json!([{"setHeaderRoute": {"name": "a|b\n<img>\u{1b}[2J"}}]);
    let input = [rollout(1, json!({"canary": {"steps": steps}}))];
    assert!(!text(&input).contains('\u{1b}'));
    let markdown = command("plan - --format markdown", &input).stdout;
    assert!(
        !markdown.contains("a|b") && !markdown.contains("<img>") && !markdown.contains('\u{1b}'),
        "{markdown}"
    );
}

#[test]
fn each_environment_has_its_own_autoscaler() {
    let mut rollout = rollout(0, json!({"canary": {"steps": [{"setWeight": 50}]}}));
    rollout["spec"].as_object_mut().unwrap().remove("replicas");
    let scaler = |least: u32| {
        let target = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "name": "web"});
        let spec = json!({"scaleTargetRef": target, "minReplicas": least, "maxReplicas": 99});
        object("autoscaling/v2", "HorizontalPodAutoscaler", "web", spec).to_string()
    };
    let sandbox = policies_tests::Sandbox::with(&[("a/hpa.json", &scaler(40)), ("b/hpa.json", &scaler(6))]);
    let environments = ["a", "b", "c"];
    environments.iter().for_each(|folder| sandbox.write(&format!("{folder}/web.json"), rollout.to_string()));
    let plans = |path: &str| sandbox.run(&format!("plan {path} --format json")).json()["plans"].take();
    let alone = environments.map(|folder| plans(folder)[0].take());
    assert!(alone[0] != alone[1] && alone[1] != alone[2]);
    assert_eq!(plans("."), json!(alone));
    assert_eq!(plans("a/web.json b/../a/hpa.json b c"), json!(alone));
}

#[test]
fn a_rollout_that_will_be_rejected_has_no_plan() {
    let run = command("plan -", &[rollout(4, json!({"canary": {"steps": [{"setWeight": 150}]}}))]);
    assert_eq!(run.code, 2, "{run:?}");
    assert!(
        run.stderr.contains("rollout/set-weight-out-of-range") && !run.stdout.contains("setWeight"),
        "{run:?}"
    );
}

#[test]
fn the_live_state_gives_the_current_step_and_the_room_in_a_quota() {
    let manifest = rollout(4, json!({"canary": {"steps": [{"setWeight": 50}, {"pause": {}}]}}));
    let quota = object("v1", "ResourceQuota", "limits", json!({"hard": {"pods": "10"}}));
    let (mut live, mut live_quota) = (manifest.clone(), quota.clone());
    live["status"] = json!({"stableRS": "a", "currentPodHash": "b", "currentStepIndex": 1, "replicas": 4});
    live_quota["status"] = json!({"used": {"pods": "10"}});
    let sandbox = policies_tests::Sandbox::with(&[
        ("app.yaml", &format!("{manifest}\n---\n{quota}\n")),
        ("live.yaml", &format!("{live}\n---\n{live_quota}\n")),
    ]);
    assert_eq!(
        sandbox.run("plan app.yaml --live live.yaml --format json").json()["plans"][0]["currentStage"],
        1
    );
    let table = sandbox.run("plan app.yaml --live live.yaml").stdout;
    assert!(
        table.contains("pause until promoted ◀ current") && table.contains("leaves room for 4"),
        "{table}"
    );
}
