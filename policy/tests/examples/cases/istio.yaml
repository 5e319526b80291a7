istio/destination-dropped:
  scenes: [rollout, services, istio]
  at: virtual-service.spec.http

istio/duplicate-destination:
  scenes: [rollout, services, istio]
  at: primary

istio/empty-route-list:
  scenes: [rollout, services, istio]

istio/invalid-settings:
  scenes: [rollout, services, istio]
  at: routing
  given: {routing: {istio: null}}

istio/managed-route-deleted:
  scenes: [rollout, services, istio, header-route]
  at: routing
  given: &assets
    virtual-service.spec.http:
      - {name: assets, match: [{uri: {prefix: /assets}}], route: [{destination: {host: assets}}]}
      - name: primary

istio/route-shadowed:
  scenes: [rollout, services, istio]
  at: virtual-service.spec
  given: {virtual-service.spec.http: [{name: primary}, {name: default, route: [{destination: {host: home}}]}]}

istio/route-step-fails:
  scenes: [rollout, istio-subsets, header-route]
  given:
    routing.istio.virtualService.name: checkout.edge
    virtual-service.metadata.namespace: edge
    primary.route.0.destination.host: checkout.shop.svc.cluster.local
    primary.route.1.destination.host: checkout.shop.svc.cluster.local

istio/routes-multiplied:
  scenes: [rollout, services, istio, header-route]
  at: virtual-service.spec

istio/routes-omitted:
  scenes: [rollout, services, istio]
  at: routing.istio
  given:
    <<: *assets
    routing.istio: {virtualService: null}

istio/subset-not-found:
  scenes: [rollout, istio-subsets]

istio/subset-pruned:
  scenes: [rollout, istio-subsets]

istio/subset-without-pods:
  scenes: [rollout, istio-subsets]
  at: destination-rule.spec

istio/unrelated-route:
  scenes: [rollout, services, istio]
  at: routing.istio

istio/wrong-host:
  scenes: [rollout, services, istio]
  given: {routing.istio.virtualService: {name: checkout.edge, routes: null}}

istio/split-bypassed:
  scenes: [rollout, istio-subsets]
