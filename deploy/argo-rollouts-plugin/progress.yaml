# Aborts a canary that makes no real progress within the Rollout's progressDeadlineSeconds.
apiVersion: argoproj.io/v1alpha1
kind: ClusterAnalysisTemplate
metadata:
  name: rollguard-progress
spec:
  metrics:
    - name: progress
      interval: 10s
      provider:
        plugin:
          rollguard/progress: {}
