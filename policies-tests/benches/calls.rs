//! Each call through the component, beside the same code run natively.

use criterion::{Criterion, criterion_group, criterion_main};
use policies_tests::bundles::objects_in;
use policies_tests::repository;
use rollguard::{Limits, Policy};
use rollguard_policy as native;
use serde_json::Value;

fn objects(case: &str) -> Vec<String> {
    objects_in(&repository("policies-tests/cases").join(case)).iter().map(Value::to_string).collect()
}

fn compare<A, B>(
    criterion: &mut Criterion,
    name: &str,
    component: impl Fn(&Policy) -> A,
    native: impl Fn() -> B,
) {
    let policy = Policy::new().unwrap();
    let mut group = criterion.benchmark_group(name);
    group.bench_function("component", |bench| bench.iter(|| component(&policy)));
    group.bench_function("native", |bench| bench.iter(&native));
}

fn instantiate(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("instantiate");
    group.bench_function("load", |bench| bench.iter(|| Policy::new().unwrap()));
    for (name, sandboxes) in [("on demand", None), ("pooled", Some(1))] {
        let mut limits = Limits::default();
        limits.sandboxes = sandboxes;
        let policy = Policy::with_limits(limits).unwrap();
        group.bench_function(name, |bench| bench.iter(|| policy.isolated().references("{}", &[]).unwrap()));
    }
}

fn validate(criterion: &mut Criterion) {
    let mut related = objects("check/istio-route-not-listed/fixed.yaml");
    let subject = related.remove(0);
    let request = rollguard::validate::Request {
        subject: subject.clone(),
        previous: None,
        related: related.clone(),
        settings: vec![],
    };
    let same = native::api::validate::Request { subject, previous: None, related, settings: vec![] };
    compare(
        criterion,
        "validate",
        |policy| policy.check(&request).unwrap(),
        || native::validate::check(&same).unwrap(),
    );
}

fn weights(criterion: &mut Criterion) {
    let objects = objects("weights/abort-after-scale-down/state.json");
    let (rollout, related) = objects.split_first().unwrap();
    let natively = || native::traffic::weights(rollout, related, &[]).unwrap();
    compare(criterion, "weights", |policy| policy.weights(rollout, related, &[]).unwrap(), natively);
}

fn diff(criterion: &mut Criterion) {
    let desired = objects("drift/cronjob-concurrency-policy-removed/desired.yaml").remove(0);
    let live = objects("drift/cronjob-concurrency-policy-removed/live.yaml").into_iter().next();
    let request = rollguard::drift::Request {
        desired: desired.clone(),
        live: live.clone(),
        related: vec![],
        settings: vec![],
    };
    let same = native::api::drift::Request { desired, live, related: vec![], settings: vec![] };
    compare(
        criterion,
        "diff",
        |policy| policy.diff(&request).unwrap(),
        || native::apply::diff(&same).unwrap(),
    );
}

fn progress(criterion: &mut Criterion) {
    let (time, workload) =
        ("2026-03-02T09:00:00Z", objects("progress/crash-loop-rollout-only/history.jsonl").remove(0));
    let observation = rollguard::progress::Observation::new(time, &workload);
    let same = native::api::progress::Observation { time: time.into(), workload, related: vec![] };
    let state = native::progress::step(None, &same, &[]).unwrap().state;
    let natively = || native::progress::step(Some(&state), &same, &[]).unwrap();
    compare(
        criterion,
        "progress",
        |policy| policy.progress(Some(&state), &observation, &[]).unwrap(),
        natively,
    );
}

criterion_group!(calls, instantiate, validate, weights, diff, progress);
criterion_main!(calls);
