//! Small manifests for tests that are not about any one rule.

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
