# shellcheck shell=bash
# The CRDs of the test cluster. Needs cluster.sh.

# Group, kind, plural, scope and versions of each custom kind that the tests use.
stand_in_kinds='
argoproj.io               Rollout                 rollouts                 Namespaced v1alpha1
argoproj.io               AnalysisRun             analysisruns             Namespaced v1alpha1
argoproj.io               AnalysisTemplate        analysistemplates        Namespaced v1alpha1
argoproj.io               ClusterAnalysisTemplate clusteranalysistemplates Cluster    v1alpha1
argoproj.io               Experiment              experiments              Namespaced v1alpha1
flagger.app               Canary                  canaries                 Namespaced v1beta1
flagger.app               MetricTemplate          metrictemplates          Namespaced v1beta1
gateway.networking.k8s.io GRPCRoute               grpcroutes               Namespaced v1
gateway.networking.k8s.io HTTPRoute               httproutes               Namespaced v1 v1beta1
gateway.networking.k8s.io ReferenceGrant          referencegrants          Namespaced v1beta1
networking.istio.io       DestinationRule         destinationrules         Namespaced v1 v1beta1 v1alpha3
networking.istio.io       VirtualService          virtualservices          Namespaced v1 v1beta1 v1alpha3
split.smi-spec.io         TrafficSplit            trafficsplits            Namespaced v1alpha4 v1alpha3 v1alpha2 v1alpha1
traefik.io                TraefikService          traefikservices          Namespaced v1alpha1
'

# install_crds [FOLDER]: the folder's CRDs, and a stand-in for each kind above that it lacks.
install_crds() {
  if [[ -n ${1-} ]]; then
    cluster_kubectl apply --server-side --filename "$1" >/dev/null
  fi
  local installed missing
  installed=$(cluster_kubectl get crds --output name)
  missing=$(
    while read -r group kind plural scope versions; do
      [[ -z $group ]] || grep -qF "/$plural.$group" <<<"$installed" ||
        stand_in_crd "$group" "$kind" "$plural" "$scope" "$versions"
    done <<<"$stand_in_kinds"
  )
  [[ -z $missing ]] || cluster_kubectl create --filename - <<<"$missing" >/dev/null
  cluster_kubectl wait --for condition=Established --timeout 120s crds --all >/dev/null
}

# A CRD that stores whatever it is given: no schema, defaults or validation.
stand_in_crd() {
  local group=$1 kind=$2 plural=$3 scope=$4 versions=$5 version storage=true
  cat <<YAML
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: $plural.$group
  labels: {stand-in: "true"}
  annotations: {api-approved.kubernetes.io: "unapproved, a stand-in for tests"}
spec:
  group: $group
  names: {kind: $kind, plural: $plural}
  scope: $scope
  versions:
YAML
  for version in $versions; do
    cat <<YAML
    - name: $version
      served: true
      storage: $storage
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
YAML
    storage=false
  done
}
