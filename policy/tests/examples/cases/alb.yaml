alb/action-not-routed:
  scenes: [rollout, services, alb]
  at: path

alb/action-not-used:
  scenes: [rollout, services, alb]
  at: path
  given: {path.backend.service: {port: null}}

alb/ingress-not-listed:
  scenes: [rollout, services, alb]
  at: routing
  given:
    routing: {alb: null}
    copy ingress: internal
    internal.metadata.name: checkout-internal

alb/instance-targets:
  scenes: [rollout, services, alb]

alb/invalid-settings:
  scenes: [rollout, services, alb]
  at: routing

alb/managed-route-deleted:
  scenes: [rollout, services, alb]
  at: routing

alb/unreadable-ingress:
  scenes: [rollout, services, alb, header-route]
  at: ingress.spec

alb/promotion-drops-targets:
  scenes: [rollout, services, alb]
  at: spec.strategy
  given: {spec: {strategy: null}}
