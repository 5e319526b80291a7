rollout/field-too-new:
  scenes: [rollout, deployment, workload-ref]
  at: spec
  argo-version: "1.6"

rollout/invalid-anti-affinity:
  scenes: [rollout]
  at: canary

rollout/invalid-canary-scale:
  scenes: [rollout, services, istio]
  at: steps

rollout/invalid-label:
  scenes: [rollout]
  at: spec.template.metadata

rollout/invalid-pause-duration:
  scenes: [rollout]
  at: steps

rollout/invalid-pod-template:
  scenes: [rollout]
  at: spec

rollout/invalid-selector:
  scenes: [rollout]
  at: spec

rollout/invalid-step:
  scenes: [rollout]
  at: steps

rollout/invalid-strategy:
  scenes: [rollout]
  at: spec
  given: {spec: {strategy: null}}

rollout/invalid-surge:
  scenes: [rollout]
  at: canary

rollout/invalid-workload-ref:
  scenes: [rollout, deployment, workload-ref]
  at: spec

rollout/missing-field:
  scenes: [rollout]
  at: spec.strategy
  given: {spec: {strategy: null}}

rollout/needs-traffic-routing:
  scenes: [rollout]
  at: spec.strategy

rollout/number-out-of-range:
  scenes: [rollout]
  at: spec

rollout/role-label-in-selector:
  scenes: [rollout]
  at: spec

rollout/set-weight-out-of-range:
  scenes: [rollout]
  at: steps

rollout/unknown-field:
  scenes: [rollout]
  at: canary

rollout/unknown-kind:
  scenes: [rollout]

rollout/wrong-type:
  scenes: [rollout]
  at: steps

rollout/dropped-value:
  scenes: [rollout]
  at: container
