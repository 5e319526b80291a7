rules:
  - apiGroups: [argoproj.io]
    apiVersions: ["*"]
    resources: [rollouts, experiments, analysistemplates]
    operations: [CREATE, UPDATE]
  - apiGroups: [flagger.app]
    apiVersions: ["*"]
    resources: [canaries]
    operations: [CREATE, UPDATE]
  - apiGroups: [networking.istio.io]
    apiVersions: ["*"]
    resources: [virtualservices]
    operations: [CREATE, UPDATE]
  - apiGroups: [gateway.networking.k8s.io]
    apiVersions: ["*"]
    resources: [httproutes, grpcroutes]
    operations: [CREATE, UPDATE]
mutating: false
contextAwareResources: []
executionMode: kubewarden-wapc
backgroundAudit: true
annotations:
  io.kubewarden.policy.title: rollguard
  io.kubewarden.policy.description: Denies canary and blue-green releases that will be rejected, stall or misroute
  io.kubewarden.policy.version: 0.1.0
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.severity: high
  io.kubewarden.policy.category: Progressive delivery
