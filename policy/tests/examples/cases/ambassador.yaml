ambassador/canary-name-taken:
  scenes: [rollout, services, ambassador]

ambassador/invalid-settings:
  scenes: [rollout, services, ambassador]
  at: routing

ambassador/mapping-has-weight:
  scenes: [rollout, services, ambassador]

ambassador/wrong-service:
  scenes: [rollout, services, ambassador]
