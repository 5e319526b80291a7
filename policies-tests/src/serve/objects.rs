//! A sound canary release on Istio, in parts that a test can spoil. None names a namespace.

use serde_json::{Value, json};

pub const BAD_WEIGHT: &str = "weight/out-of-range";
pub const BAD_STEP: &str = "rollout/set-weight-out-of-range";
/// Only a Rollout and a Service together prove this one.
pub const BAD_SELECTOR: &str = "service/selector-mismatch";

pub fn release() -> [Value; 4] {
    [rollout(&[20]), service("checkout-stable", "checkout"), service("checkout-canary", "checkout"), route(0)]
}

/// The stable Service, selecting pods that the Rollout does not make.
pub fn stray_service() -> Value {
    service("checkout-stable", "other")
}

pub fn rollout(weights: &[i64]) -> Value {
    let steps = weights
        .iter()
        .flat_map(|weight| [json!({"setWeight": weight}), json!({"pause": {"duration": "5m"}})]);
    json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "checkout"},
        "spec": {
            "replicas": 10,
            "progressDeadlineAbort": true,
            "selector": {"matchLabels": {"app": "checkout"}},
            "template": {
                "metadata": {"labels": {"app": "checkout"}},
                "spec": {"containers": [{
                    "name": "checkout", "image": "registry.example.com/shop/checkout:1.8.2",
                    "ports": [{"name": "http", "containerPort": 8080}],
                    "readinessProbe": {"httpGet": {"path": "/ready", "port": "http"}},
                }]},
            },
            "strategy": {"canary": {
                "stableService": "checkout-stable",
                "canaryService": "checkout-canary",
                "trafficRouting": {"istio": {"virtualService": {"name": "checkout", "routes": ["primary"]}}},
                "steps": Vec::from_iter(steps),
            }},
        },
    })
}

pub fn service(name: &str, app: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Service", "metadata": {"name": name},
        "spec": {"selector": {"app": app}, "ports": [{"name": "http", "port": 80, "targetPort": "http"}]},
    })
}

pub fn route(canary_weight: i64) -> Value {
    json!({
        "apiVersion": "networking.istio.io/v1", "kind": "VirtualService", "metadata": {"name": "checkout"},
        "spec": {"hosts": ["shop.example.com"], "http": [{"name": "primary", "route": [
            {"destination": {"host": "checkout-stable"}, "weight": 100},
            {"destination": {"host": "checkout-canary"}, "weight": canary_weight},
        ]}]},
    })
}
