apisix/invalid-settings:
  scenes: [rollout, services, apisix]
  at: routing
  given: {routing: {apisix: null}}

apisix/route-name-taken:
  scenes: [rollout, services, apisix]
  at: steps
  given: {routing.managedRoutes: [{name: checkout-testers}]}
