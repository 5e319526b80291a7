update/field-conflict:
  scenes: [deployment, applied]
  at: deployment
  given:
    live.spec.replicas: 7
    live.metadata.managedFields:
      - {manager: helm, operation: Apply, fieldsV1: {"f:spec": {"f:selector": {}}}}
      - {manager: kube-controller-manager, operation: Update, fieldsV1: {"f:spec": {"f:replicas": {}}}}

update/immutable-data:
  at: config
  given:
    config.kind: ConfigMap
    live: {kind: ConfigMap, immutable: true, data: {level: info}}

update/immutable-field:
  scenes: [deployment]
  at: deployment.spec
  given:
    deployment: {kind: StatefulSet, spec: {serviceName: db}}
    copy deployment: live

update/immutable-selector:
  scenes: [deployment, applied]
  at: deployment.spec

update/job:
  at: job
  given:
    job:
      kind: Job
      metadata: {name: migrate}
      spec: {template: {spec: {containers: [{name: migrate, image: "migrate:1"}]}}}
    copy job: live

update/leftover-field:
  scenes: [deployment, applied]
  at: live.spec
  given:
    deployment.spec.strategy.type: Recreate
    live.metadata.managedFields: [{manager: ci, operation: Apply, fieldsV1: {"f:spec": {"f:selector": {}}}}]

update/list-key:
  scenes: [deployment, applied]
  at: deployment.spec.template.spec.containers.0
  given:
    live.metadata.managedFields: [{manager: ci, operation: Apply, fieldsV1: {"f:spec": {"f:selector": {}}}}]

update/metadata:
  scenes: [deployment, applied]
  at: deployment
  given: {live.metadata.uid: 7d1f0c1e-2b7a-4f0e-8a55-0c9f3b6d4e22}

update/null-field:
  at: rule.spec
  given:
    rule.kind: DestinationRule
    live:
      kind: DestinationRule
      metadata:
        managedFields:
          - {manager: ci, operation: Apply, fieldsV1: {"f:spec": {"f:trafficPolicy": {"f:tls": {"f:mode": {}}}}}}
      spec: {host: checkout, trafficPolicy: {tls: {mode: SIMPLE}}}

update/pod:
  given:
    live: {kind: Pod, spec: {containers: [{name: app, env: [{name: LEVEL, value: info}]}]}}

update/selector-mismatch:
  scenes: [deployment, applied]
  at: deployment.spec

update/service:
  at: service
  given:
    service: {kind: Service, spec: {type: ClusterIP, ports: [{port: 80}]}}
    copy service: live
    live.spec.clusterIP: 10.96.0.40

update/stored-version:
  at: crd.spec
  given:
    crd: {kind: CustomResourceDefinition, spec: {versions: [{name: v1alpha1, served: true, storage: true}]}}
    copy crd: live
    live.status.storedVersions: [v1alpha1]

update/transition-rule:
  at: ledger.spec
  given:
    ledger.kind: Ledger
    live: {kind: Ledger, spec: {currency: EUR}}
    live-crd:
      kind: CustomResourceDefinition
      spec: {group: example.com, names: {kind: Ledger}, versions: [{name: v1}]}
    live-crd.spec.versions.0.schema.openAPIV3Schema.properties.spec.properties:
      currency: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}

update/unchecked:
  scenes: [deployment, applied]
  at: live

update/volume:
  at: volume.spec
  given:
    volume: {kind: PersistentVolume, spec: {nfs: {server: files, path: /exports/uploads}}}
    copy volume: live

update/volume-claim:
  at: claim.spec
  given:
    claim: {kind: PersistentVolumeClaim, spec: {resources: {requests: {storage: 20Gi}}}}
    copy claim: live
    live.status: {phase: Bound, capacity: {storage: 20Gi}}
