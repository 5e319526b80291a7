routing/extra-backend:
  scenes: [rollout, services, traefik]
  at: split.spec.weighted

routing/invalid-match:
  scenes: [rollout, services, istio, header-route]
  at: steps.1.setHeaderRoute.match

routing/missing-backend:
  scenes: [rollout, services, istio]
  at: primary

routing/missing-service:
  scenes: [rollout]
  at: canary

routing/no-router:
  scenes: [rollout, services, nginx]
  at: canary
  given: {canary: {trafficRouting: null}}

routing/port-not-found:
  scenes: [rollout, services, alb]
  at: routing

routing/route-not-found:
  scenes: [rollout, services, istio]
  at: routing.istio

routing/route-not-listed:
  scenes: [rollout, services, istio]
  at: routing.istio
  given:
    virtual-service.spec.http: [{name: primary}, {name: primary}]
    virtual-service.spec.http.0: {name: api, match: [{uri: {prefix: /api}}]}

routing/route-not-managed:
  scenes: [rollout, services, istio]
  at: canary

routing/route-step-too-broad:
  scenes: [rollout, services, istio, header-route]
  at: virtual-service.spec

routing/stable-service-only:
  scenes: [rollout, services, nginx]
  at: canary
  given: {canary: {trafficRouting: null}}

routing/unsupported-feature:
  scenes: [rollout, services, nginx]
  at: canary

routing/wrong-ingress-class:
  scenes: [rollout, services, nginx]
  at: routing
