nginx/canary-annotation:
  scenes: [rollout, services, nginx]
  at: routing.nginx

nginx/canary-conflict:
  scenes: [rollout, services, nginx]

nginx/canary-service-reused:
  scenes: [rollout, services, nginx]
  at: routing

nginx/ingress-not-listed:
  scenes: [rollout, services, nginx]
  at: routing
  given:
    routing: {nginx: null}
    copy ingress: internal
    internal: {metadata: {name: checkout-internal}, spec: {ingressClassName: nginx-internal}}

nginx/invalid-settings:
  scenes: [rollout, services, nginx]
  at: routing
  given: {routing: {nginx: null}}

nginx/stable-not-routed:
  scenes: [rollout, services, nginx]
  at: path

nginx/unreadable-ingress:
  scenes: [rollout, services, nginx]
  at: ingress.spec
