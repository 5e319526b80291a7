image:
  # Build it from the Dockerfile and push it where your nodes can pull it.
  repository: rollguard
  # The chart's appVersion when empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

replicas: 2

# "[::]" in a cluster whose pods have IPv6 addresses.
listenAddress: 0.0.0.0

# Which errors deny a write: none, object or all.
enforce: object

# The text of a rollguard.toml.
config: ""

# More flags for `rollguard serve`.
extraArgs: []

webhook:
  # Turn it off when only a policy engine calls rollguard.
  enabled: true
  # Deny a write when rollguard cannot be reached or cannot judge it.
  failClosed: false
  timeoutSeconds: 5
  # kube-system and the release's own namespace are always exempt.
  exemptNamespaces: []

tls:
  # helm: Helm makes a certificate at install, and keeps it across upgrades.
  # cert-manager: cert-manager issues and renews it.
  # secret: you keep it in the Secret `secretName`, and give its CA as `caBundle` in PEM.
  source: helm
  secretName: ""
  caBundle: ""
  # With cert-manager, an issuer that fills in ca.crt. By default the chart makes a CA of its own.
  issuerRef: {}
  # The authorities, in PEM, whose client certificates authenticate a caller.
  clientCA: ""
  requireClientCert: false

cache:
  # Without it each object is checked alone, and the webhook gets no access to the cluster.
  enabled: true

# What the cache lists and watches. Writes to those marked `admit` go through the webhook.
# A kind that the cluster lacks does no harm.
kinds:
  - {group: "", kind: ConfigMap, resource: configmaps, name: argocd-cm}
  - {group: "", kind: ConfigMap, resource: configmaps, name: argocd-cmd-params-cm}
  - {group: "", kind: LimitRange, resource: limitranges}
  - {group: "", kind: Namespace, resource: namespaces}
  - {group: "", kind: Service, resource: services, admit: true}
  - {group: apps, kind: DaemonSet, resource: daemonsets}
  - {group: apps, kind: Deployment, resource: deployments}
  - {group: autoscaling, kind: HorizontalPodAutoscaler, resource: horizontalpodautoscalers, admit: true}
  - {group: networking.k8s.io, kind: Ingress, resource: ingresses, admit: true}
  - {group: argoproj.io, kind: AnalysisTemplate, resource: analysistemplates, admit: true}
  - {group: argoproj.io, kind: Application, resource: applications}
  - {group: argoproj.io, kind: ApplicationSet, resource: applicationsets}
  - {group: argoproj.io, kind: ClusterAnalysisTemplate, resource: clusteranalysistemplates, admit: true}
  - {group: argoproj.io, kind: Experiment, resource: experiments, admit: true}
  - {group: argoproj.io, kind: Rollout, resource: rollouts, admit: true, scale: true}
  - {group: flagger.app, kind: Canary, resource: canaries, admit: true}
  - {group: flagger.app, kind: MetricTemplate, resource: metrictemplates, admit: true}
  - {group: keda.sh, kind: ScaledObject, resource: scaledobjects, admit: true}
  - {group: gateway.networking.k8s.io, kind: Gateway, resource: gateways}
  - {group: gateway.networking.k8s.io, kind: GRPCRoute, resource: grpcroutes, admit: true}
  - {group: gateway.networking.k8s.io, kind: HTTPRoute, resource: httproutes, admit: true}
  - {group: gateway.networking.k8s.io, kind: ReferenceGrant, resource: referencegrants, admit: true}
  - {group: gateway.networking.k8s.io, kind: TCPRoute, resource: tcproutes, admit: true}
  - {group: gateway.networking.k8s.io, kind: TLSRoute, resource: tlsroutes, admit: true}
  - {group: networking.istio.io, kind: DestinationRule, resource: destinationrules, admit: true}
  - {group: networking.istio.io, kind: VirtualService, resource: virtualservices, admit: true}
  - {group: split.smi-spec.io, kind: TrafficSplit, resource: trafficsplits, admit: true}
  - {group: traefik.io, kind: TraefikService, resource: traefikservices, admit: true}
  - {group: traefik.containo.us, kind: TraefikService, resource: traefikservices, admit: true}
  - {group: getambassador.io, kind: Mapping, resource: mappings, admit: true}
  - {group: apisix.apache.org, kind: ApisixRoute, resource: apisixroutes, admit: true}
  - {group: appmesh.k8s.aws, kind: VirtualNode, resource: virtualnodes, admit: true}
  - {group: appmesh.k8s.aws, kind: VirtualRouter, resource: virtualrouters, admit: true}
  - {group: appmesh.k8s.aws, kind: VirtualService, resource: virtualservices, admit: true}

resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 1Gi}

podAnnotations: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""

# `rollguard watch` over every namespace, under a service account of its own.
watch:
  enabled: false
  # Abort a Rollout that has stalled.
  abort: false
  extraArgs: []
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 512Mi}
