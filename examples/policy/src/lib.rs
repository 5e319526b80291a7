//! A house rule: a canary starts with at most a tenth of the traffic.

use serde_json::Value;

use exports::rollguard::policy::validate::{
    Finding, Guest, InvalidInput, Location, Reference, Request, Rule, Setting, Severity,
};

// In a copy, point `path` at the policy.wit that `rollguard component` writes.
wit_bindgen::generate!({ path: "../../wit", world: "validator" });

const RULE: &str = "house/first-step-too-large";
const MOST_PERCENT: f64 = 10.0;

struct HouseRules;

export!(HouseRules);

impl Guest for HouseRules {
    fn rules() -> Vec<Rule> {
        vec![Rule {
            id: RULE.into(),
            severity: Severity::Error,
            summary: format!("A canary starts with more than {MOST_PERCENT}% of the traffic"),
            explanation: "A bad release reaches everyone in its first step before anyone can react.".into(),
        }]
    }

    /// The rule reads the Rollout alone. One that needed its Services would ask for them here.
    fn references(_subject: String, _settings: Vec<Setting>) -> Result<Vec<Reference>, InvalidInput> {
        Ok(Vec::new())
    }

    fn check(request: Request) -> Result<Vec<Finding>, InvalidInput> {
        let subject = serde_json::from_str(&request.subject).map_err(|error| InvalidInput {
            message: format!("the subject is not valid JSON: {error}"),
            object: None,
            path: String::new(),
        })?;
        Ok(first_step_too_large(&subject).into_iter().collect())
    }
}

fn first_step_too_large(subject: &Value) -> Option<Finding> {
    if subject["kind"] != "Rollout" || subject["apiVersion"] != "argoproj.io/v1alpha1" {
        return None;
    }
    let canary = &subject["spec"]["strategy"]["canary"];
    let steps = canary["steps"].as_array()?.iter().enumerate();
    let mut weights = steps.filter_map(|(index, step)| Some((index, step["setWeight"].as_f64()?)));
    let (index, weight) = weights.find(|(_, weight)| *weight > 0.0)?;
    let percent = 100.0 * weight / canary["trafficRouting"]["maxTrafficWeight"].as_f64().unwrap_or(100.0);

    (percent > MOST_PERCENT).then(|| Finding {
        rule: RULE.into(),
        severity: Severity::Error,
        message: format!("the canary starts with {percent}% of the traffic"),
        help: format!("add an earlier step of at most {MOST_PERCENT}%"),
        location: Location {
            object: 0,
            path: format!("/spec/strategy/canary/steps/{index}/setWeight"),
            label: String::new(),
        },
        related: Vec::new(),
        fix: Vec::new(),
    })
}
