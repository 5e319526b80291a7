smi/competing-split:
  scenes: [rollout, services, smi]
  at: routing

smi/split-not-owned:
  scenes: [rollout, services, smi]
  at: canary
