apiVersion: v1
kind: ConfigMap
metadata:
  name: rollguard
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: rollguard
        args: [krm]
data:
  argoVersion: "1.9"
