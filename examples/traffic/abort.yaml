# An aborted release just after a scale-down: five stable pods are still up for four replicas.
#   rollguard weights examples/traffic/abort.yaml --patch
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: checkout
  namespace: shop
spec:
  replicas: 4
  selector:
    matchLabels: {app: checkout}
  strategy:
    canary:
      stableService: checkout-stable
      canaryService: checkout-canary
      dynamicStableScale: true
      trafficRouting:
        istio:
          virtualService: {name: checkout, routes: [primary]}
      steps:
        - setWeight: 25
        - pause: {}
status:
  abort: true
  stableRS: 58db58969f
  currentPodHash: fcc6d7569
  canary:
    weights:
      canary: {weight: 25, podTemplateHash: fcc6d7569}
      stable: {weight: 75, podTemplateHash: 58db58969f}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: checkout-58db58969f
  namespace: shop
  labels: {app: checkout, rollouts-pod-template-hash: 58db58969f}
spec: {replicas: 4}
status: {replicas: 5, availableReplicas: 5}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: checkout-fcc6d7569
  namespace: shop
  labels: {app: checkout, rollouts-pod-template-hash: fcc6d7569}
spec: {replicas: 1}
status: {replicas: 1, availableReplicas: 1}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: checkout
  namespace: shop
spec:
  hosts: [checkout]
  http:
    - name: primary
      route:
        - {destination: {host: checkout-stable}, weight: 75}
        - {destination: {host: checkout-canary}, weight: 25}
  tcp:
    - route:
        - destination: {host: checkout-metrics}
