# Add this to the `components` of the kustomization that installs Argo Rollouts. Put in the address where you
# serve the binary, and its checksum. It replaces both lists, so add any other plugins that you have.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - progress.yaml
patches:
  - patch: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: argo-rollouts-config
      data:
        trafficRouterPlugins: |
          - name: rollguard/istio
            location: https://files.example.com/rollguard-argo-plugin-linux-amd64
            sha256: SHA256
        metricProviderPlugins: |
          - name: rollguard/progress
            location: https://files.example.com/rollguard-argo-plugin-linux-amd64
            sha256: SHA256
