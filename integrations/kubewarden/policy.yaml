apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: rollguard
spec:
  # Where you pushed the annotated module.
  module: registry://registry.example.com/rollguard-policy:0.1.0
  mutating: false
  failurePolicy: Ignore
  settings:
    argoVersion: "1.9"
    ignore: []
  rules:
    - apiGroups: [argoproj.io]
      apiVersions: ["*"]
      resources: [rollouts, experiments, analysistemplates]
      operations: [CREATE, UPDATE]
    - apiGroups: [networking.istio.io]
      apiVersions: ["*"]
      resources: [virtualservices]
      operations: [CREATE, UPDATE]
