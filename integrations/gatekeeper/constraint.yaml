apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Rollguard
metadata:
  name: progressive-delivery
spec:
  match:
    excludedNamespaces: [kube-system, rollguard]
    kinds:
      - apiGroups: [argoproj.io]
        kinds: [Rollout, Experiment, AnalysisTemplate, ClusterAnalysisTemplate]
      - apiGroups: [flagger.app]
        kinds: [Canary]
      - apiGroups: [networking.istio.io]
        kinds: [VirtualService]
      - apiGroups: [gateway.networking.k8s.io]
        kinds: [HTTPRoute, GRPCRoute]
  parameters:
    failClosed: false
