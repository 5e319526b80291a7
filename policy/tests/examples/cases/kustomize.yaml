kustomize/container-replaced:
  scenes: [rollout]
  at: pod
  settings:
    base-containers: {containers: [{name: checkout, fields: [env, image, name]}]}

kustomize/stranded-reference:
  scenes: [rollout, blue-green]
  at: spec.strategy
  settings:
    renames: [{kind: Service, from: checkout, to: prod-checkout}]
