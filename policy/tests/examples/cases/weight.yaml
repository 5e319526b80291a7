weight/all-zero:
  scenes: [rollout, services, istio]
  at: primary
  given: {rollout: null}

weight/defaults-to-one:
  scenes: [rollout, services, gateway]
  at: route.spec.rules.0
  given: {rollout: null, route.spec.rules: [{}]}

weight/out-of-range:
  scenes: [rollout, services, istio]
  at: rollout

weight/wrong-total:
  scenes: [rollout, services, istio]
  at: rollout.status.canary
