apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: rollguard
spec:
  background: false
  webhookConfiguration:
    failurePolicy: Ignore
  rules:
    - name: progressive-delivery
      match:
        any:
          - resources:
              kinds:
                - argoproj.io/*/Rollout
                - networking.istio.io/*/VirtualService
                - gateway.networking.k8s.io/*/HTTPRoute
              operations: [CREATE, UPDATE]
      context:
        - name: verdict
          apiCall:
            method: POST
            data:
              - key: request
                value: "{{ request }}"
            service:
              url: https://rollguard.rollguard.svc/v1/check
              caBundle: CA_BUNDLE
      validate:
        failureAction: Enforce
        # rollguard tells old faults from new ones itself.
        allowExistingViolations: false
        message: "{{ join('; ', verdict.denials) }}"
        deny:
          conditions:
            all:
              - key: "{{ verdict.allowed }}"
                operator: Equals
                value: false
