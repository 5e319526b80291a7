//! Kinds of object.

use super::{Node, same};

/// An API group and a kind. The version plays no part in an object's identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind<'a> {
    pub name: &'a str,
    pub group: &'a str,
}

/// A kind, with the name by which URLs and RBAC rules know it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource {
    pub kind: Kind<'static>,
    pub plural: &'static str,
}

impl<'a> Kind<'a> {
    pub const fn new(group: &'a str, name: &'a str) -> Self {
        Self { name, group }
    }

    /// As `==`, and quicker.
    #[inline(always)]
    pub fn is(self, other: Kind) -> bool {
        self.name.len() == other.name.len() && self.is_spelt_as(other)
    }

    #[inline(never)]
    fn is_spelt_as(self, other: Kind) -> bool {
        same(self.name, other.name) && same(self.group, other.group)
    }

    /// From the `apiVersion` and `kind` of an object or of a reference to one.
    pub fn of(typed: Node<'a>) -> Self {
        let api_version = typed.get("apiVersion").str().unwrap_or_default();
        let group = &api_version[..api_version.bytes().position(|byte| byte == b'/').unwrap_or(0)];
        Self::new(group, typed.get("kind").str().unwrap_or_default())
    }
}

impl Kind<'static> {
    pub const CONFIG_MAP: Self = Self::new("", "ConfigMap");
    pub const NAMESPACE: Self = Self::new("", "Namespace");
    pub const POD: Self = Self::new("", "Pod");
    pub const POD_TEMPLATE: Self = Self::new("", "PodTemplate");
    pub const RESOURCE_QUOTA: Self = Self::new("", "ResourceQuota");
    pub const SECRET: Self = Self::new("", "Secret");
    pub const SERVICE: Self = Self::new("", "Service");
    pub const VOLUME_CLAIM: Self = Self::new("", "PersistentVolumeClaim");
    pub const DAEMON_SET: Self = Self::new("apps", "DaemonSet");
    pub const DEPLOYMENT: Self = Self::new("apps", "Deployment");
    pub const REPLICA_SET: Self = Self::new("apps", "ReplicaSet");
    pub const STATEFUL_SET: Self = Self::new("apps", "StatefulSet");
    pub const CRD: Self = Self::new("apiextensions.k8s.io", "CustomResourceDefinition");
    pub const HPA: Self = Self::new("autoscaling", "HorizontalPodAutoscaler");
    pub const INGRESS: Self = Self::new("networking.k8s.io", "Ingress");
    pub const NETWORK_POLICY: Self = Self::new("networking.k8s.io", "NetworkPolicy");
    pub const DISRUPTION_BUDGET: Self = Self::new("policy", "PodDisruptionBudget");
    pub const STORAGE_CLASS: Self = Self::new("storage.k8s.io", "StorageClass");

    pub const ANALYSIS_RUN: Self = Self::new("argoproj.io", "AnalysisRun");
    pub const ANALYSIS_TEMPLATE: Self = Self::new("argoproj.io", "AnalysisTemplate");
    pub const APPLICATION: Self = Self::new("argoproj.io", "Application");
    pub const CLUSTER_ANALYSIS_TEMPLATE: Self = Self::new("argoproj.io", "ClusterAnalysisTemplate");
    pub const EXPERIMENT: Self = Self::new("argoproj.io", "Experiment");
    pub const ROLLOUT: Self = Self::new("argoproj.io", "Rollout");

    pub const FLAGGER_CANARY: Self = Self::new("flagger.app", "Canary");
    pub const METRIC_TEMPLATE: Self = Self::new("flagger.app", "MetricTemplate");
    pub const SCALED_OBJECT: Self = Self::new("keda.sh", "ScaledObject");

    pub const GRPC_ROUTE: Self = Self::new("gateway.networking.k8s.io", "GRPCRoute");
    pub const HTTP_ROUTE: Self = Self::new("gateway.networking.k8s.io", "HTTPRoute");
    pub const REFERENCE_GRANT: Self = Self::new("gateway.networking.k8s.io", "ReferenceGrant");
    pub const TCP_ROUTE: Self = Self::new("gateway.networking.k8s.io", "TCPRoute");
    pub const TLS_ROUTE: Self = Self::new("gateway.networking.k8s.io", "TLSRoute");

    pub const DESTINATION_RULE: Self = Self::new("networking.istio.io", "DestinationRule");
    pub const VIRTUAL_SERVICE: Self = Self::new("networking.istio.io", "VirtualService");
    pub const TRAFFIC_SPLIT: Self = Self::new("split.smi-spec.io", "TrafficSplit");
}
