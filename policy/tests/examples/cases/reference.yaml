reference/not-found:
  scenes: [rollout]
  at: canary
