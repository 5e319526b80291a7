//! Small manifests for tests that are not about any one rule.

use serde_json::{Value, json};

/// The rule that [`rollout`] breaks with a weight above 100.
pub const WEIGHT_RULE: &str = "rollout/set-weight-out-of-range";

/// The line of [`rollout`] that holds the weight.
pub const WEIGHT_LINE: usize = 22;

/// A canary Rollout with one `setWeight` step, and otherwise sound.
pub fn rollout(weight: &str) -> String {
    format!(
        "\
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: checkout
spec:
  replicas: 10
  progressDeadlineAbort: true
  selector:
    matchLabels: {{app: checkout}}
  template:
    metadata:
      labels: {{app: checkout}}
    spec:
      containers:
        - name: app
          image: checkout:1
          readinessProbe: {{tcpSocket: {{port: 80}}}}
  strategy:
    canary:
      # Go slowly.
      steps:
        - setWeight: {weight}
        - pause: {{duration: 5m}}
"
    )
}

/// A sound blue-green Rollout whose pods are labelled `app` and whose active Service is `web`.
pub fn blue_green(app: &str) -> String {
    let canary = rollout("0").replace("checkout", app);
    let (head, _) = canary.split_once("    canary:").unwrap();
    format!("{head}    blueGreen: {{activeService: web}}\n")
}

/// The Service `web`, selecting pods labelled `app`.
pub fn service(app: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  selector: {{app: {app}}}\n  ports: [{{port: 80}}]\n"
    )
}

/// One of the manifests above, with a namespace.
pub fn in_namespace(namespace: &str, manifest: &str) -> String {
    manifest.replacen("metadata:\n", &format!("metadata:\n  namespace: {namespace}\n"), 1)
}

/// The Deployment of Argo Rollouts with this image tag. It has no pods.
pub fn argo_controller(tag: &str) -> Value {
    let labels = json!({"app.kubernetes.io/name": "argo-rollouts"});
    let container = json!({"name": "controller", "image": format!("quay.io/argoproj/argo-rollouts:{tag}")});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "my-argo-rollouts", "labels": labels},
        "spec": {
            "replicas": 0, "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
        },
    })
}

/// The ConfigMap of Argo Rollouts, with this list of step plugins.
pub fn argo_plugins(step_plugins: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argo-rollouts-config"},
        "data": {"stepPlugins": step_plugins},
    })
}

/// The example's Rollout, Services and VirtualService, with no namespace. Its unrelated tcp route gets the
/// Rollout rejected from Argo Rollouts 1.4.
pub fn with_tcp_route() -> String {
    let files = [
        include_str!("../../examples/checkout/rollout.yaml"),
        include_str!("../../examples/checkout/routing.yaml"),
    ];
    files.join("---\n").replace("  namespace: shop\n", "")
}
