use super::*;

fn pod_with(status: Value) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {
            "name": "web-new-x", "namespace": "shop", "labels": {"rollouts-pod-template-hash": "new"},
            "annotations": {"note": "hunter2"},
            "ownerReferences": [{"kind": "ReplicaSet", "name": "web-new", "controller": true}],
        },
        "spec": {"containers": [{"name": "app", "args": ["hunter2"], "env": [{"name": "KEY", "value": "hunter2"}]}]},
        "status": status,
    })
}

fn waiting(reason: &str, restarts: u32) -> Value {
    pod_with(json!({"containerStatuses": [{
        "name": "app", "image": "web:2", "restartCount": restarts, "state": {"waiting": {"reason": reason}},
        "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137, "message": "hunter2"}},
    }]}))
}

#[test]
fn a_stall_comes_with_its_history_and_its_causes() {
    let mut story = Story::canary(true);
    for (minutes, available) in [(0, 0), (1, 2), (2, 1), (3, 2), (4, 1)] {
        story.up(available).at(minutes);
    }
    let unscheduled =
        json!({"type": "PodScheduled", "status": "False", "message": "0/3 nodes are available"});
    story.related.extend([
        waiting("ImagePullBackOff", 0),
        waiting("CrashLoopBackOff", 7),
        waiting("CrashLoopBackOff", 5),
        pod_with(json!({"conditions": [unscheduled]})),
    ]);
    assert_eq!(
        story.at(20).reason,
        "no progress within 10m at step 1 of 5: 1 of 10 new pods available, best 2 at 2026-03-02T09:01:00Z, \
         fell back 2 times; CrashLoopBackOff: 2 pods (`app` exited with 137, OOMKilled); \
         ImagePullBackOff: 1 pod (web:2); unschedulable: 1 pod (0/3 nodes are available); 12 restarts"
    );
}

#[test]
fn a_quota_is_named() {
    let mut story = Story::canary(true);
    let failure = json!({"type": "ReplicaFailure", "status": "True", "message": "exceeded quota: pods"});
    story.related[1]["status"]["conditions"] = json!([failure]);
    assert!(story.at(0).reason.ends_with("pods cannot be created (exceeded quota: pods)"));
}

#[test]
fn ready_pods_count_when_no_replica_set_is_given() {
    let ready = pod_with(json!({"conditions": [{"type": "Ready", "status": "True"}]}));
    let mut leaving = ready.clone();
    leaving["metadata"]["deletionTimestamp"] = minute(0).into();
    let mut story = Story::canary(false);
    story.pods((2, 10), (30, 90)).related = vec![ready.clone(), ready, leaving];
    assert_eq!(story.at(0).available_pods, 2);
}

#[test]
fn a_condensed_object_holds_nothing_that_a_container_was_given_or_said() {
    let pod = waiting("CrashLoopBackOff", 1);
    let mut story = Story::canary(true);
    let applied = json!({"kubectl.kubernetes.io/last-applied-configuration": "hunter2"});
    let leaky = json!({"metadata": {"annotations": applied}, "spec": {"template": {"spec": pod["spec"]}}});
    merge(&mut story.related[1], leaky.clone());
    story.patch(leaky);
    for object in [&pod, &story.related[1], &story.workload] {
        let condensed = condense(&object.to_string()).unwrap().unwrap();
        assert!(!condensed.json.contains("hunter2"), "{}", condensed.json);
        assert_eq!(condensed.workload.as_ref().map(|workload| workload.name.as_str()), Some("web"));
        assert_eq!(condense(&condensed.json).unwrap(), Some(condensed));
    }
}

#[test]
fn a_controllers_message_is_never_cut() {
    let message = "the route is not valid; ".repeat(40);
    let mut story = Story::canary(true);
    story
        .status(json!({"conditions": [{"type": "InvalidSpec", "status": "True", "message": message}]}))
        .says(0, &message);
}

#[test]
fn one_pod_can_stand_for_its_like() {
    let mut story = Story::canary(false);
    let pods = ["a", "b", "c"].map(|name| pod(name, "new", (0, 0), name != "c", 0));
    let likeness = |pod: &Value| {
        serde_json::from_str::<Value>(&condense(&pod.to_string()).unwrap().unwrap().json).unwrap()["likeness"]
            .take()
    };
    assert!(likeness(&pods[0]) == likeness(&pods[1]) && likeness(&pods[0]) != likeness(&pods[2]));
    story.related = vec![pods[0].clone()];
    story.related[0]["copies"] = 7.into();
    assert_eq!(story.account(0).verdict.available_pods, 7);
}

#[test]
fn other_kinds_play_no_part() {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key"}}).to_string();
    assert_eq!(condense(&secret), Ok(None));
    let observation = Observation { time: minute(0), workload: secret, related: Vec::new() };
    assert_eq!(step(None, &observation, &[]).unwrap_err().path, "/kind");
    assert_eq!(condense("{}").unwrap_err().message, "the object has no `apiVersion`");
}

#[test]
fn a_quoted_count_is_refused_and_not_read_as_zero() {
    let story = Story::canary(true);
    let refusal = |workload: &Value, replica_set: &Value| {
        let (workload, related) = (workload.to_string(), vec![replica_set.to_string()]);
        step(None, &Observation { time: minute(0), workload, related }, &[]).unwrap_err().path
    };
    let (mut workload, mut replica_set) = (story.workload.clone(), story.related[1].clone());
    workload["spec"]["progressDeadlineSeconds"] = json!("3600");
    replica_set["status"]["availableReplicas"] = json!("10");
    assert_eq!(refusal(&workload, &story.related[1]), "/spec/progressDeadlineSeconds");
    assert_eq!(refusal(&story.workload, &replica_set), "/status/availableReplicas");
}
