appmesh/invalid-router:
  scenes: [rollout, services, appmesh]
  at: router.spec.routes.0.httpRoute.action

appmesh/invalid-settings:
  scenes: [rollout, services, appmesh]
  at: routing
  given: {routing: {appMesh: null}}

appmesh/node-without-pods:
  scenes: [rollout, services, appmesh]
