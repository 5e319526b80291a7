apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: checkout, namespace: shop}
spec:
  replicas: 10
  progressDeadlineAbort: true
  selector: {matchLabels: {app: checkout}}
  template:
    metadata: {labels: {app: checkout, team: retail}}
    spec:
      containers:
        - name: app
          image: checkout:1
          ports: [{name: http, containerPort: 8080}]
          readinessProbe: {httpGet: {path: /ready, port: http}}
          resources: {requests: {cpu: 500m}}
          env:
            - {name: LEVEL, valueFrom: {configMapKeyRef: {name: settings, key: level}}}
            - {name: TOKEN, value: first-token}
          envFrom: [{secretRef: {name: keys}}]
  strategy:
    canary:
      stableService: stable
      canaryService: canary
      trafficRouting:
        managedRoutes: [{name: testers}]
        istio: {virtualService: {name: mesh, routes: [primary]}}
      steps:
        - setWeight: 20
        - pause: {duration: 10m}
        - analysis: {templates: [{templateName: success}], args: [{name: least, value: "0.95"}]}
        - pause: {}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
data: {level: info, unread: a}
---
apiVersion: v1
kind: Secret
metadata: {name: keys, namespace: shop}
stringData: {password: first-password}
---
apiVersion: v1
kind: Service
metadata: {name: stable, namespace: shop}
spec: {selector: {app: checkout, team: retail}, ports: [{port: 80, targetPort: http}]}
---
apiVersion: v1
kind: Service
metadata: {name: canary, namespace: shop}
spec: {selector: {app: checkout}, ports: [{port: 80, targetPort: http}]}
---
apiVersion: v1
kind: Service
metadata: {name: cart, namespace: shop}
spec: {selector: {app: cart}, ports: [{port: 80}]}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: mesh, namespace: shop}
spec:
  hosts: [shop.example.com]
  http:
    - name: cart
      match: [{uri: {prefix: /cart}}]
      route: [{destination: {host: cart}}]
    - name: primary
      route: [{destination: {host: stable}, weight: 100}, {destination: {host: canary}, weight: 0}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: front, namespace: shop}
spec:
  rules:
    - http:
        paths:
          - {path: /cart, pathType: Prefix, backend: {service: {name: cart, port: {number: 80}}}}
          - {path: /, pathType: Prefix, backend: {service: {name: stable, port: {number: 80}}}}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata: {name: success, namespace: shop}
spec:
  args: [{name: least}]
  metrics:
    - name: rate
      interval: 1m
      count: 5
      successCondition: len(result) > 0 && result[0] >= {{args.least}}
      provider: {prometheus: {address: "http://prometheus:9090", query: avg(up)}}
    - name: latency
      failureCondition: len(result) > 0 && result[0] > 500
      provider: {prometheus: {address: "http://prometheus:9090", query: avg(latency)}}
