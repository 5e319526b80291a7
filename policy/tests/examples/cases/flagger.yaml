flagger/analysis-cannot-fail:
  scenes: [deployment, flagger]
  at: flagger.spec
  given: {flagger.spec: {analysis: null}}

flagger/autoscaler-not-copied:
  scenes: [deployment, flagger, autoscaler]
  at: flagger.spec
  given: {autoscaler.spec.scaleTargetRef: {apiVersion: apps/v1, kind: Deployment}}

flagger/deadline-too-short:
  scenes: [deployment, flagger]
  at: flagger.spec
  except: {readinessProbe: deployment.spec.template.spec.containers.0}

flagger/invalid-canary:
  scenes: [deployment, flagger]
  at: flagger.spec
  given: {flagger.spec: {analysis: null}}

flagger/invalid-duration:
  scenes: [deployment, flagger]
  at: analysis

flagger/invalid-metric-template:
  scenes: [deployment, flagger, metric-template]
  at: template.spec

flagger/invalid-threshold:
  scenes: [deployment, flagger]
  at: analysis.metrics

flagger/invalid-weights:
  scenes: [deployment, flagger]
  at: analysis
  given: {analysis: {stepWeight: null}}

flagger/metric-without-query:
  scenes: [deployment, flagger]
  at: analysis.metrics

flagger/missing-query-input:
  scenes: [deployment, flagger, metric-template]
  at: analysis.metrics
  given:
    analysis.metrics.0: {interval: null}
    template.spec.query: sum(rate(errors_total{code="{{ variables.code }}"}[{{ interval }}]))

flagger/primary-scaler-paused:
  scenes: [deployment, flagger]
  given:
    flagger.spec.autoscalerRef: {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: checkout}
    scaler: {kind: ScaledObject, spec: {scaleTargetRef: {name: checkout}}}
    copy: {kind: ScaledObject, metadata: {name: checkout-primary}, spec: {scaleTargetRef: {name: checkout-primary}}}

flagger/provider-not-wired:
  scenes: [deployment, flagger]
  at: flagger.spec

flagger/service-selects-target:
  scenes: [deployment, flagger]

flagger/shared-target:
  scenes: [deployment, flagger]
  at: second.spec
  given: {copy flagger: second, second.metadata.name: checkout-admin}

flagger/template-in-other-namespace:
  scenes: [deployment, flagger, metric-template]
  at: analysis.metrics.0
  given: {template.metadata.namespace: monitoring}

flagger/unknown-field:
  scenes: [deployment, flagger]
  at: flagger.spec

flagger/unknown-kind:
  scenes: [deployment, flagger]

flagger/unsupported-by-provider:
  scenes: [deployment, flagger]
  at: flagger.spec
  given: {analysis: {stepWeight: null}}

flagger/unsupported-selector:
  scenes: [deployment, flagger]
  at: deployment.spec
  given:
    deployment.spec: {selector: null}
    deployment.spec.template.metadata.labels.service: checkout

flagger/wrong-target-port:
  scenes: [deployment, flagger]
  at: flagger.spec

flagger/affinity-not-rewritten:
  scenes: [deployment, flagger]
  at: deployment.spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.0
  given:
    deployment.spec.selector.matchLabels: {app: shop}
    deployment.spec.template.metadata.labels: {app: shop, team: retail}
    deployment.spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname

flagger/overwrites-object:
  scenes: [deployment, flagger]
  given: {flagger.spec: {provider: "gatewayapi:v1", service: {gatewayRefs: [{name: public}]}}}

flagger/route-bypasses-split:
  scenes: [deployment, flagger]

flagger/selector-misses-primary:
  scenes: [deployment, flagger]

flagger/shared-config:
  scenes: [deployment, flagger]
  at: deployment.spec.template.spec.containers.0
  given:
    copy deployment: cart
    copy flagger: cart-canary
    cart.metadata.name: cart
    cart.spec.template.spec.containers.0.envFrom: [{configMapRef: {name: shop-settings}}]
    cart-canary: {metadata: {name: cart}, spec: {targetRef: {name: cart}}}
    settings: {kind: ConfigMap, metadata: {name: shop-settings}}
