ignore/invalid-annotation:
  scenes: [rollout]
  at: rollout.metadata
