conflict/autoscaler-without-requests:
  scenes: [rollout, autoscaler]
  at: pod

conflict/autoscaler-wrong-target:
  scenes: [rollout, deployment, workload-ref, autoscaler]
  at: autoscaler.spec

conflict/overlapping-selectors:
  scenes: [rollout, deployment]
  at: spec
  given: {spec.template.metadata.labels.component: api}

conflict/replace-sync:
  scenes: [rollout, autoscaler, argo-cd]
  at: application.spec
  given: {spec: {replicas: null}}

conflict/self-heal-replicas:
  scenes: [rollout, autoscaler, argo-cd]
  at: rollout
  given: {spec: {replicas: null}}

conflict/self-heal-routing:
  scenes: [rollout, services, istio, argo-cd]
  at: application.spec

conflict/several-autoscalers:
  scenes: [rollout]

conflict/shared-route:
  scenes: [rollout, services, istio, cart]
  at: routing.istio
  given:
    cart.spec.strategy.canary: {stableService: cart-stable, canaryService: cart-canary}
    cart.spec.strategy.canary.trafficRouting.istio.virtualService: {name: shop, routes: [cart]}
    virtual-service.metadata.name: shop
    virtual-service.spec.http:
      - name: cart
        match: [{uri: {prefix: /cart}}]
        route:
          - {destination: {host: cart-stable}, weight: 100}
          - {destination: {host: cart-canary}, weight: 0}
      - name: checkout
        route:
          - {destination: {host: checkout-stable}, weight: 100}
          - {destination: {host: checkout-canary}, weight: 0}

conflict/sync-drops-weights:
  scenes: [rollout, services, traefik, argo-cd]
  at: application.spec

conflict/workload-ref-runs-pods:
  scenes: [rollout, deployment, workload-ref]
  at: spec
  given: {deployment.spec.replicas: 3}

conflict/flux-reverts:
  scenes: [deployment, flagger]
  at: deployment
  given:
    flux: {kind: Kustomization, metadata: {namespace: flux-system}, spec: {interval: 10m, targetNamespace: shop}}
