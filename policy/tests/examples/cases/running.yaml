running/config-edited:
  scenes: [stable-pods]
running/dependency-removed:
  scenes: [stable-pods]
running/migration-shrinks:
  scenes: [rollout, deployment, applied]
  given:
    spec: {replicas: null, template: null}
    deployment: null
    live: {metadata: {uid: a}, spec: {replicas: 24}}
  at: spec
running/selector-drops-pods:
  scenes: [stable-pods]
running/target-port-missing:
  scenes: [stable-pods]
  given:
    service: {kind: Service, spec: {selector: {app: checkout}}}
