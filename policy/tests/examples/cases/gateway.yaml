gateway/backend-not-in-route:
  scenes: [rollout, services, gateway]
  at: route.spec.rules.0

gateway/invalid-backend-port:
  scenes: [rollout, services, gateway]
  at: route.spec.rules.0
  given: {rollout: null, route.spec.rules: [{}]}

gateway/invalid-plugin-settings:
  scenes: [rollout, services, gateway]
  at: routing

gateway/missing-reference-grant:
  scenes: [rollout, services, gateway]
  at: route.spec.rules.0
  given: {rollout: null, route.metadata.namespace: edge, stable-service.metadata.name: checkout}

gateway/route-not-attached:
  scenes: [rollout, services, gateway]
  at: gateway.spec
  given:
    gateway: {kind: Gateway, metadata: {name: public, namespace: edge}}
    route.spec.parentRefs.0.namespace: edge

gateway/route-not-driven:
  scenes: [rollout, services, gateway]
  at: routing.plugins
  given:
    plugin: {httpRoutes: null}
    route.metadata.namespace: edge
    route.spec.rules.0.backendRefs:
      - {name: checkout-stable, namespace: shop}
      - {name: checkout-canary, namespace: shop}
    grant:
      kind: ReferenceGrant
      spec:
        from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: edge}]
        to: [{group: "", kind: Service}]

gateway/rule-deleted-by-plugin:
  scenes: [rollout, services, gateway, header-route]
  given: {plugin.httpRoutes.0.useHeaderRoutes: true}

gateway/rule-serves-nothing:
  scenes: [rollout, services, gateway]
  at: route.spec
  given: {rollout: null}

gateway/step-ignored-by-plugin:
  scenes: [rollout, services, gateway, header-route]
  at: plugin
