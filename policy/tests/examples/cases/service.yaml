service/same-for-two-roles:
  scenes: [rollout]
  at: canary

service/selector-mismatch:
  scenes: [rollout, services]

service/shared-by-rollouts:
  scenes: [rollout, blue-green, cart]
  at: spec.strategy.blueGreen
  given:
    cart.spec.strategy.blueGreen: {activeService: cart, previewService: preview}

service/unknown-target-port:
  scenes: [rollout, services]
  at: stable-service.spec.ports.0
  given: {container.ports.0.name: web}

service/role-label-mismatch:
  scenes: [rollout, services, istio]
  at: canary
  given: {spec.template.metadata.labels: {track: stable}, stable-service.spec.selector: {track: stable}}
