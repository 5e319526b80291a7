apiVersion: externaldata.gatekeeper.sh/v1beta1
kind: Provider
metadata:
  name: rollguard
spec:
  url: https://rollguard.rollguard.svc/v1/gatekeeper
  timeout: 2
  caBundle: CA_BUNDLE
