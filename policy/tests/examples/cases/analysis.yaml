analysis/cannot-fail:
  scenes: [rollout, analysis]
  at: metric
  given: {metric.interval: 1m}

analysis/cannot-pass:
  scenes: [rollout, analysis]
  at: metric

analysis/conflicting-templates:
  scenes: [rollout, analysis]
  given:
    template.metadata.name: http-errors
    metric.name: errors
    call.templates: [{templateName: http-errors}, {templateName: grpc-errors}]

analysis/empty-result-errors:
  scenes: [rollout, analysis]
  at: metric

analysis/invalid-argument:
  scenes: [rollout, analysis]
  at: call.args.0
  given:
    rollout.metadata.labels: {app: checkout}
    template.spec.args: [{name: app}]
    call.args: [{name: app}]

analysis/invalid-condition:
  scenes: [rollout, analysis]
  at: metric

analysis/invalid-metric:
  scenes: [rollout, analysis]
  at: metric

analysis/invalid-provider:
  scenes: [rollout, analysis]
  at: metric.provider

analysis/misses-release:
  scenes: [rollout, analysis]
  at: canary
  given: {canary.analysis.templates: [{templateName: success-rate}], metric.interval: 1m}

analysis/missing-argument:
  scenes: [rollout, analysis]
  at: steps
  given: {template.spec.args: [{name: app}]}

analysis/misspelt-argument:
  scenes: [rollout, analysis]
  at: call
  given: {template.spec.args: [{name: service-name, value: shop}]}

analysis/runs-forever:
  scenes: [rollout, analysis]
  at: metric

analysis/template-cycle:
  scenes: [rollout, analysis]
  at: outer
  given: {outer.kind: AnalysisTemplate}

analysis/unmatched-metric-pattern:
  scenes: [rollout, analysis]
  at: call

analysis/unresolved-placeholder:
  scenes: [rollout, analysis]
  at: template.spec
  given: {call.args: [{name: app, value: checkout}]}

analysis/wrong-scope:
  scenes: [rollout, analysis]
  at: call.templates
  given: {template.kind: ClusterAnalysisTemplate}

analysis/job-without-deadline:
  scenes: [rollout, analysis]
  at: metric.provider
  given:
    canary: {analysis: {templates: [{templateName: success-rate}]}, steps: [{setWeight: 20}, {pause: {duration: 10m}}]}
    metric:
      successCondition: null
      provider:
        prometheus: null
        job: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: test, image: "smoke:1"}]}}}}
