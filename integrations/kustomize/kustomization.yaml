apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
resources:
  - checkout.yaml
# As a validator, kustomize would reject its own path annotations as a change.
transformers:
  - rollguard.yaml
