object/invalid-value:
  scenes: [rollout, services]

object/missing-field:
  scenes: [rollout, services]

object/unknown-field:
  scenes: [rollout, services]

object/wrong-type:
  scenes: [rollout, services]
