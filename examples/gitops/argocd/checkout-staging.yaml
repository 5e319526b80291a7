apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: checkout-staging
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop/gitops.git
    targetRevision: main
    path: charts/checkout
    helm:
      releaseName: checkout
      valueFiles: [/envs/staging/values.yaml]
  destination:
    server: https://kubernetes.default.svc
    namespace: staging
  syncPolicy:
    automated: {selfHeal: true}
    syncOptions: [ApplyOutOfSyncOnly=true]
  # Argo Rollouts writes the weights during a release.
  ignoreDifferences:
    - group: networking.istio.io
      kind: VirtualService
      jqPathExpressions: ['.spec.http[].route[]?.weight']
