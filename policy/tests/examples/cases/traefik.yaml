traefik/api-group:
  scenes: [rollout, services, traefik]
  argo-version: "1.9"

traefik/invalid-settings:
  scenes: [rollout, services, traefik]
  at: routing
