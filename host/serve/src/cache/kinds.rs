//! Which kinds to watch.

use std::fmt;
use std::str::FromStr;

/// What the built-in rules look up, less the ReplicaSets and PodTemplates that a `workloadRef` may
/// name, which are many and rarely used. The Helm chart grants access to exactly these.
pub const DEFAULT_KINDS: &[&str] = &[
    "ConfigMap/argocd-cm",
    "ConfigMap/argocd-cmd-params-cm",
    "LimitRange",
    "Namespace",
    "Service",
    "DaemonSet.apps",
    "Deployment.apps",
    "HorizontalPodAutoscaler.autoscaling",
    "Ingress.networking.k8s.io",
    "AnalysisTemplate.argoproj.io",
    "Application.argoproj.io",
    "ApplicationSet.argoproj.io",
    "ClusterAnalysisTemplate.argoproj.io",
    "Experiment.argoproj.io",
    "Rollout.argoproj.io",
    "Canary.flagger.app",
    "MetricTemplate.flagger.app",
    "ScaledObject.keda.sh",
    "Gateway.gateway.networking.k8s.io",
    "GRPCRoute.gateway.networking.k8s.io",
    "HTTPRoute.gateway.networking.k8s.io",
    "ReferenceGrant.gateway.networking.k8s.io",
    "TCPRoute.gateway.networking.k8s.io",
    "TLSRoute.gateway.networking.k8s.io",
    "DestinationRule.networking.istio.io",
    "VirtualService.networking.istio.io",
    "TrafficSplit.split.smi-spec.io",
    "TraefikService.traefik.io",
    "TraefikService.traefik.containo.us",
    "Mapping.getambassador.io",
    "ApisixRoute.apisix.apache.org",
    "VirtualNode.appmesh.k8s.aws",
    "VirtualRouter.appmesh.k8s.aws",
    "VirtualService.appmesh.k8s.aws",
];

/// Written `Kind.group`, with `/name` after it to watch only the objects of that name.
#[derive(Clone, Debug)]
pub struct WatchedKind {
    pub(crate) kind: String,
    pub(crate) group: String,
    pub(crate) name: Option<String>,
}

impl FromStr for WatchedKind {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (qualified, name) = text.split_once('/').map_or((text, None), |(kind, name)| (kind, Some(name)));
        let (kind, group) = qualified.split_once('.').unwrap_or((qualified, ""));
        if !kind.starts_with(|first: char| first.is_ascii_uppercase()) || name == Some("") {
            return Err("write a kind and its group, such as Service or Rollout.argoproj.io");
        }
        if kind == "Secret" && group.is_empty() {
            return Err("Secrets are never cached");
        }
        Ok(Self { kind: kind.to_owned(), group: group.to_owned(), name: name.map(str::to_owned) })
    }
}

impl fmt::Display for WatchedKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.kind)?;
        if !self.group.is_empty() {
            write!(f, ".{}", self.group)?;
        }
        self.name.iter().try_for_each(|name| write!(f, "/{name}"))
    }
}
