reference/not-found:
  scenes: [rollout]
  at: canary

reference/plugin-not-registered:
  scenes: [rollout]
  at: steps
  settings:
    installed-controllers: [{plugins: [[stepPlugins, example/gate]]}]
