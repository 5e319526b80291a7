# Values for the argo-rollouts Helm chart. Put in the address where you serve the binary, and its checksum.
controller:
  trafficRouterPlugins:
    - name: rollguard/istio
      location: &location https://files.example.com/rollguard-argo-plugin-linux-amd64
      sha256: &sha256 SHA256
  metricProviderPlugins:
    - name: rollguard/progress
      location: *location
      sha256: *sha256
