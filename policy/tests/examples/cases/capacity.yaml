capacity/canary-overloaded:
  scenes: [rollout, services, istio]
  at: canary
  except: {replicas: spec}

capacity/canary-without-pods:
  scenes: [rollout, services, istio]
  at: canary

capacity/controller-weight-out-of-range:
  scenes: [rollout, services, nginx]
  at: canary
  except: {replicas: spec}

capacity/experiment-exceeds-total:
  scenes: [rollout, services, istio]
  at: steps

capacity/experiment-overloaded:
  scenes: [rollout, services, istio, experiment]
  at: trial
  except: {replicas: spec}

capacity/nginx-stable-without-pods:
  scenes: [rollout, services, nginx]
  at: canary

capacity/route-before-pods:
  scenes: [rollout, services, istio, header-route]
  at: steps

capacity/stable-without-pods:
  scenes: [rollout]
  at: canary
  except: {replicas: spec}

capacity/threshold-unreachable:
  scenes: [rollout, services, istio]
  at: canary
  except: {replicas: spec}

capacity/weight-goes-back:
  scenes: [rollout]
  at: steps

capacity/restart-takes-every-pod:
  scenes: [rollout]
  at: spec
