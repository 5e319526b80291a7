progress/analysis-without-templates:
  scenes: [rollout, analysis]
  at: steps

progress/auto-promotion-ignored:
  scenes: [rollout, blue-green]
  at: spec.strategy.blueGreen

progress/deadline-too-short:
  scenes: [rollout]
  at: spec
  except: {readinessProbe: container}

progress/no-deadline-abort:
  scenes: [rollout, services, istio]
  at: rollout
  given: {spec: {progressDeadlineAbort: null}}

progress/no-readiness-probe:
  scenes: [rollout, services, istio]
  at: container
  given: {container: {readinessProbe: null}}

progress/unknown-probe-port:
  scenes: [rollout]
  at: container
