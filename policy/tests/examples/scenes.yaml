# The objects that examples are put into.
#
# A scene is a list of changes, and so is a case's `given`. Each change merges a value into a place:
# the label of an object, or a name from `places`, then keys and indexes with dots between.
#
# - Maps are merged, and `null` removes. A list is replaced, but an item builds on the one of its name.
# - `copy a: b` copies the place `a` to `b`.
# - An object is called checkout and is in the namespace shop, unless it says otherwise.
# - An object whose label starts with `live` is in the cluster. The others are manifests.

api-versions:
  v1: [ConfigMap, PersistentVolume, PersistentVolumeClaim, Pod, Service]
  apiextensions.k8s.io/v1: [CustomResourceDefinition]
  apisix.apache.org/v2: [ApisixRoute]
  appmesh.k8s.aws/v1beta2: [VirtualNode, VirtualRouter]
  apps/v1: [Deployment, ReplicaSet, StatefulSet]
  argoproj.io/v1alpha1: [AnalysisTemplate, Application, ClusterAnalysisTemplate, Rollout]
  autoscaling/v2: [HorizontalPodAutoscaler]
  batch/v1: [Job]
  example.com/v1: [Ledger]
  flagger.app/v1beta1: [Canary, MetricTemplate]
  gateway.networking.k8s.io/v1: [Gateway, HTTPRoute]
  gateway.networking.k8s.io/v1beta1: [ReferenceGrant]
  getambassador.io/v2: [Mapping]
  keda.sh/v1alpha1: [ScaledObject]
  kustomize.toolkit.fluxcd.io/v1: [Kustomization]
  networking.istio.io/v1: [DestinationRule, VirtualService]
  networking.k8s.io/v1: [Ingress]
  policy/v1: [PodDisruptionBudget]
  split.smi-spec.io/v1alpha2: [TrafficSplit]
  traefik.containo.us/v1alpha1: [TraefikService]

places:
  spec: rollout.spec
  pod: spec.template.spec
  container: pod.containers.0
  canary: spec.strategy.canary
  steps: canary.steps
  routing: canary.trafficRouting
  plugin: routing.plugins.argoproj-labs/gatewayAPI
  call: steps.1.analysis
  metric: template.spec.metrics.0
  trial: steps.0.experiment
  path: ingress.spec.rules.0.http.paths.0
  primary: virtual-service.spec.http.0
  analysis: flagger.spec.analysis

scenes:
  rollout:
    rollout:
      kind: Rollout
      spec:
        replicas: 10
        progressDeadlineAbort: true
        selector: &selector {matchLabels: {app: checkout}}
        template: &pods
          metadata: {labels: {app: checkout}}
          spec:
            containers:
              - name: checkout
                image: checkout:1
                ports: [{name: http, containerPort: 8080}]
                readinessProbe: {httpGet: {path: /ready, port: 8080}}
        strategy:
          canary:
            steps: [{setWeight: 20}, {pause: {duration: 10m}}]

  deployment:
    deployment: {kind: Deployment, spec: {selector: *selector, template: *pods}}

  # The rest build on `rollout`, up to `flagger`.
  blue-green:
    spec.strategy: {canary: null, blueGreen: {activeService: checkout}}

  workload-ref:
    spec: {template: null, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}}

  autoscaler:
    autoscaler:
      kind: HorizontalPodAutoscaler
      spec:
        scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: checkout}
        maxReplicas: 20
        metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]

  argo-cd:
    application:
      kind: Application
      metadata: {namespace: argocd}
      spec:
        destination: {namespace: shop}
        syncPolicy: {automated: {selfHeal: true}}
    rollout.metadata.annotations: {argocd.argoproj.io/tracking-id: "checkout:argoproj.io/Rollout:shop/checkout"}

  analysis:
    steps: [{setWeight: 20}, {analysis: {templates: [{templateName: success-rate}]}}]
    template:
      kind: AnalysisTemplate
      metadata: {name: success-rate}
      spec:
        metrics:
          - name: success-rate
            successCondition: len(result) > 0 && result[0] >= 0.95
            provider: {prometheus: {address: "http://prometheus.monitoring:9090", query: "avg(up{app='checkout'})"}}

  experiment:
    steps:
      - experiment:
          duration: 10m
          templates: [{name: baseline, specRef: stable}, {name: canary, specRef: canary}]

  services:
    canary: {stableService: checkout-stable, canaryService: checkout-canary}
    stable-service:
      kind: Service
      metadata: {name: checkout-stable}
      spec: &service {selector: {app: checkout}, ports: [{port: 80, targetPort: 8080}]}
    canary-service: {kind: Service, metadata: {name: checkout-canary}, spec: *service}

  # The routers build on `services`.
  alb:
    routing.alb: {ingress: checkout, rootService: checkout, servicePort: 80}
    root-service: {kind: Service, spec: *service}
    ingress:
      kind: Ingress
      metadata: {annotations: {alb.ingress.kubernetes.io/target-type: ip}}
      spec:
        ingressClassName: alb
        rules:
          - http:
              paths:
                - {path: /, pathType: Prefix, backend: {service: {name: checkout, port: {name: use-annotation}}}}

  ambassador:
    routing.ambassador: {mappings: [checkout]}
    mapping: {kind: Mapping, spec: {prefix: /, service: checkout-stable}}

  apisix:
    routing.apisix: {route: {name: checkout, rules: [primary]}}
    route:
      kind: ApisixRoute
      spec:
        http:
          - name: primary
            backends:
              - {serviceName: checkout-stable, servicePort: 80, weight: 100}
              - {serviceName: checkout-canary, servicePort: 80, weight: 0}

  appmesh:
    routing.appMesh:
      virtualService: {name: checkout}
      virtualNodeGroup:
        stableVirtualNodeRef: {name: checkout-stable}
        canaryVirtualNodeRef: {name: checkout-canary}
    virtual-service:
      apiVersion: appmesh.k8s.aws/v1beta2
      kind: VirtualService
      spec: {provider: {virtualRouter: {virtualRouterRef: {name: checkout}}}}
    router:
      kind: VirtualRouter
      spec:
        routes:
          - name: primary
            httpRoute:
              action:
                weightedTargets:
                  - {virtualNodeRef: {name: checkout-stable}, weight: 100}
                  - {virtualNodeRef: {name: checkout-canary}, weight: 0}
    stable-node: {kind: VirtualNode, metadata: {name: checkout-stable}, spec: {podSelector: *selector}}
    canary-node: {kind: VirtualNode, metadata: {name: checkout-canary}, spec: {podSelector: *selector}}

  gateway:
    plugin: {httpRoutes: [{name: checkout}]}
    route:
      kind: HTTPRoute
      spec:
        parentRefs: [{name: public}]
        rules:
          - backendRefs:
              - {name: checkout-stable, port: 80, weight: 100}
              - {name: checkout-canary, port: 80, weight: 0}

  istio:
    routing.istio: {virtualService: {name: checkout, routes: [primary]}}
    virtual-service:
      kind: VirtualService
      spec:
        hosts: [checkout]
        http:
          - name: primary
            route:
              - {destination: {host: checkout-stable}, weight: 100}
              - {destination: {host: checkout-canary}, weight: 0}

  # In place of `services` and `istio`.
  istio-subsets:
    routing.istio:
      virtualService: {name: checkout, routes: [primary]}
      destinationRule: {name: checkout, stableSubsetName: stable, canarySubsetName: canary}
    service: {kind: Service, spec: *service}
    virtual-service:
      kind: VirtualService
      spec:
        hosts: [checkout]
        http:
          - name: primary
            route:
              - {destination: {host: checkout, subset: stable}, weight: 100}
              - {destination: {host: checkout, subset: canary}, weight: 0}
    destination-rule:
      kind: DestinationRule
      spec:
        host: checkout
        subsets: [{name: stable, labels: {app: checkout}}, {name: canary, labels: {app: checkout}}]

  nginx:
    routing.nginx: {stableIngress: checkout}
    ingress:
      kind: Ingress
      spec:
        ingressClassName: nginx
        rules:
          - host: shop.example.com
            http:
              paths:
                - {path: /, pathType: Prefix, backend: {service: {name: checkout-stable, port: {number: 80}}}}

  smi:
    routing.smi: {}

  traefik:
    routing.traefik: {weightedTraefikServiceName: checkout}
    split:
      kind: TraefikService
      spec: {weighted: {services: [{name: checkout-stable, port: 80}, {name: checkout-canary, port: 80}]}}

  header-route:
    routing.managedRoutes: [{name: testers}]
    steps:
      - setWeight: 20
      - setHeaderRoute: {name: testers, match: [{headerName: x-tester, headerValue: {exact: "yes"}}]}
      - pause: {}

  # A second Rollout like the first, with its own pods.
  cart:
    copy rollout: cart
    cart:
      metadata: {name: cart}
      spec: {selector: {matchLabels: {app: cart}}, template: {metadata: {labels: {app: cart}}}}

  # These build on `deployment`.
  flagger:
    flagger:
      kind: Canary
      spec:
        targetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
        service: {port: 8080}
        analysis:
          interval: 1m
          threshold: 5
          stepWeight: 10
          metrics: [{name: request-success-rate, thresholdRange: {min: 99}}]

  metric-template:
    analysis.metrics: [{name: errors, templateRef: {name: errors}, interval: 1m, thresholdRange: {max: 5}}]
    template:
      kind: MetricTemplate
      metadata: {name: errors}
      spec:
        provider: {type: prometheus, address: "http://prometheus.monitoring:9090"}
        query: sum(errors_total)

  applied:
    copy deployment: live

  # The stable pods of a Rollout, with a ConfigMap and a Service of theirs.
  stable-pods:
    live-pods:
      kind: ReplicaSet
      metadata:
        name: checkout-58db58969f
        uid: a
        ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: checkout}]
      spec:
        replicas: 10
        selector: *selector
        template:
          metadata: {labels: {app: checkout, team: retail}}
          spec:
            containers:
              - name: checkout
                ports: [{name: http, containerPort: 8080}]
                env: [{name: LEVEL, valueFrom: {configMapKeyRef: {name: checkout, key: level}}}]
    live-config: {kind: ConfigMap, metadata: {uid: b}, data: {level: info}}
    live-service:
      kind: Service
      metadata: {uid: c}
      spec: {selector: {app: checkout, team: retail}, ports: [{port: 80, targetPort: http}]}
