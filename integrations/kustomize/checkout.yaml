apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: checkout
spec:
  replicas: 10
  progressDeadlineAbort: true
  selector:
    matchLabels: {app: checkout}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      containers:
        - name: checkout
          image: registry.example.com/shop/checkout:1.8.2
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /ready, port: http}
  strategy:
    canary:
      stableService: checkout-stable
      canaryService: checkout-canary
      trafficRouting:
        istio:
          virtualService:
            name: checkout
            routes: [primary]
      steps:
        - setWeight: 20
        - pause: {duration: 5m}
---
apiVersion: v1
kind: Service
metadata:
  name: checkout-stable
spec:
  selector: {app: checkout}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: checkout-canary
spec:
  selector: {app: checkout}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: checkout
spec:
  hosts: [shop.example.com]
  http:
    - name: primary
      route:
        - destination: {host: checkout-stable}
          weight: 100
        - destination: {host: checkout-canary}
          weight: 0
