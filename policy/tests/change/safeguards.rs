//! The safeguards that a change takes away.

use serde_json::{Value, json};

use crate::objects::{Objects, flagger, rollout};

/// Each edit loses just the safeguard with that description, or none if it is empty.
#[track_caller]
fn assert_losses(before: &Objects, edits: &[(&str, &str, Value, &str)]) {
    for (name, pointer, value, expected) in edits {
        let found = before.to(&before.set(name, pointer, value.clone())).expect(pointer);
        let lost = Vec::from_iter(found.lost_safeguards.iter().map(|lost| &*lost.description));
        assert_eq!(lost.join("; "), *expected, "{pointer}");
        assert!(found.reason.contains(expected), "{}", found.reason);
    }
}

#[test]
fn of_a_canary_rollout() {
    let step = |rest| format!("/spec/strategy/canary/steps/{rest}");
    assert_losses(
        &rollout(),
        &[
            ("checkout", &step("2"), Value::Null, "an analysis with the template `success` is removed"),
            ("checkout", &step("3"), Value::Null, "a pause until someone promotes is removed"),
            ("checkout", &step("1/pause/duration"), json!(30), "the time in pauses falls from 10m to 30s"),
            ("checkout", &step("1/pause/duration"), json!("1h"), ""),
            ("checkout", &step("1/pause/duration"), json!("10min"), ""),
            ("checkout", &step("1/pause/duration"), Value::Null, ""),
            ("checkout", &step("0/setWeight"), json!(60), "the first share of traffic rises from 20% to 60%"),
            (
                "checkout",
                &step("2/analysis/args/0/value"),
                json!("0.5"),
                "metric `rate` has the bound of its `successCondition` loosened from 0.95 to 0.5",
            ),
            ("checkout", &step("2/analysis/args/0/value"), json!("0.99"), ""),
            (
                "checkout",
                &step("2/analysis/dryRun"),
                json!([{"metricName": "rate"}]),
                "metric `rate` becomes a dry run, which cannot fail a release",
            ),
            (
                "checkout",
                "/spec/progressDeadlineAbort",
                json!(false),
                "a release that misses its deadline is no longer aborted",
            ),
            (
                "checkout",
                "/spec/template/spec/containers/0/readinessProbe",
                Value::Null,
                "container `app` loses its readiness probe",
            ),
            (
                "success",
                "/spec/metrics/1",
                Value::Null,
                "metric `latency` of AnalysisTemplate `success` is removed",
            ),
            (
                "success",
                "/spec/metrics/0/failureLimit",
                json!(2),
                "metric `rate` has its `failureLimit` raised from 0 to 2",
            ),
            (
                "success",
                "/spec/metrics/0/count",
                json!(2),
                "metric `rate` has its `count` lowered from 5 to 2",
            ),
            (
                "success",
                "/spec/metrics/1/failureCondition",
                json!("len(result) > 0 && result[0] > 900"),
                "metric `latency` has the bound of its `failureCondition` loosened from 500 to 900",
            ),
        ],
    );
}

#[test]
fn a_renamed_template_is_no_loss() {
    let name = "/spec/strategy/canary/steps/2/analysis/templates/0/templateName";
    let renamed = rollout().set("checkout", name, "health").set("success", "/metadata/name", "health");
    let found = rollout().to(&renamed).unwrap();
    assert_eq!((&*found.effect, found.lost_safeguards), ("settings", Vec::new()));
}

#[test]
fn of_a_blue_green_rollout() {
    let strategy = json!({"blueGreen": {"activeService": "stable", "autoPromotionEnabled": false}});
    assert_losses(
        &rollout().set("checkout", "/spec/strategy", strategy),
        &[
            (
                "checkout",
                "/spec/strategy/blueGreen/autoPromotionEnabled",
                Value::Null,
                "a pause until someone promotes is removed",
            ),
            (
                "checkout",
                "/spec/strategy/blueGreen/scaleDownDelaySeconds",
                json!(5),
                "the time for which the old pods are kept falls from 30s to 5s",
            ),
        ],
    );
}

#[test]
fn of_a_flagger_canary() {
    assert_losses(
        &flagger(),
        &[
            ("checkout", "/spec/skipAnalysis", json!(true), "the analysis is skipped"),
            ("checkout", "/spec/analysis/metrics", Value::Null, "metric `request-success-rate` is removed"),
            (
                "checkout",
                "/spec/analysis/metrics/0/thresholdRange/min",
                json!(90),
                "metric `request-success-rate` has its minimum loosened from 99 to 90",
            ),
            ("checkout", "/spec/analysis/metrics/0/thresholdRange/min", json!(99.5), ""),
            (
                "checkout",
                "/spec/analysis/webhooks",
                Value::Null,
                "the confirm-promotion webhook `gate` is removed",
            ),
            ("checkout", "/spec/analysis/threshold", json!(10), "a rollback takes 10 failed checks, not 5"),
            (
                "checkout",
                "/spec/analysis/stepWeight",
                json!(25),
                "the first share of traffic rises from 10% to 25%",
            ),
            (
                "checkout",
                "/spec/analysis/maxWeight",
                json!(20),
                "the number of weights that are checked falls from 5 to 2",
            ),
            (
                "checkout",
                "/spec/analysis/interval",
                json!("30s"),
                "the time at each step falls from 1m to 30s",
            ),
        ],
    );
}
