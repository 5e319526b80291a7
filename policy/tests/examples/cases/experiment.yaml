experiment/duration-misfits-analysis:
  scenes: [rollout, analysis, experiment]
  at: trial
  given:
    trial.analyses: [{name: success-rate, templateName: success-rate}]
    metric.initialDelay: 10m

experiment/invalid-analysis:
  scenes: [rollout, analysis, experiment]
  at: trial.analyses.0.args.0
  given:
    trial.analyses: [{name: success-rate, templateName: success-rate, args: [{name: hash}]}]
    template.spec.args: [{name: hash}]

experiment/invalid-duration:
  scenes: [rollout, experiment]
  at: trial

experiment/invalid-template:
  scenes: [rollout, experiment]
  at: trial

experiment/never-ends:
  scenes: [rollout]
  at: steps

experiment/service-without-ports:
  scenes: [rollout, services, istio, experiment]
  at: pod
  given: {trial.templates.1.weight: 10, container: {ports: null}}

experiment/invalid-service-name:
  scenes: [rollout, experiment]
  at: trial.templates

experiment/joins-production:
  scenes: [rollout, experiment]
  at: trial.templates
  given: {service: {kind: Service, spec: {selector: {app: checkout}, ports: [{port: 80}]}}}
