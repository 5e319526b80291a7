//! HorizontalPodAutoscalers and KEDA's ScaledObjects.

use super::{Kind, Namespace, Node, Object};

/// It can give pods the resource requests that an autoscaler needs.
pub const LIMIT_RANGE: Kind<'static> = Kind::new("", "LimitRange");

#[derive(Clone, Copy, Debug)]
pub struct Autoscaler<'a>(pub Object<'a>);

impl<'a> Autoscaler<'a> {
    pub const KINDS: [Kind<'static>; 2] = [Kind::HPA, Kind::SCALED_OBJECT];

    pub fn of(object: Object<'a>) -> Option<Self> {
        Self::KINDS.contains(&object.kind()).then_some(Self(object))
    }

    pub fn target(self) -> Node<'a> {
        self.0.at("spec.scaleTargetRef")
    }

    /// The kind that the cluster will look for. KEDA's defaults are those of a Deployment.
    pub fn target_kind(self) -> Kind<'a> {
        let (target, written) = (self.target(), Kind::of(self.target()));
        let name = target.get("kind").text().unwrap_or(Kind::DEPLOYMENT.name);
        let defaults_to_apps = self.0.is(Kind::SCALED_OBJECT) && target.get("apiVersion").text().is_none();
        Kind::new(if defaults_to_apps { Kind::DEPLOYMENT.group } else { written.group }, name)
    }

    /// Whether it is meant to scale that workload, even if its `apiVersion` is wrong.
    pub fn scales(self, kind: Kind, namespace: Namespace, name: &str) -> bool {
        self.target_kind().name == kind.name
            && self.target().get("name").text() == Some(name)
            && self.0.namespace().may_be(namespace)
    }

    /// The only size that it allows, if its minimum is its maximum.
    pub fn fixed_size(self) -> Option<i64> {
        let (min, max) = match self.0.kind() {
            Kind::HPA => (self.0.at("spec.minReplicas").int().unwrap_or(1), self.0.at("spec.maxReplicas")),
            _ => (self.0.at("spec.minReplicaCount").int().unwrap_or(0), self.0.at("spec.maxReplicaCount")),
        };
        max.int().filter(|max| *max == min)
    }

    /// The resources, such as `cpu`, whose use it measures as a share of the pods' requests, each with
    /// the field that asks for it.
    pub fn utilized_resources(self) -> Vec<(&'a str, Node<'a>)> {
        let spec = self.0.spec();
        let is_utilization = |field: Node| field.str() == Some("Utilization");
        let metrics = spec.get("metrics").items().map(|metric| metric.get("resource"));
        let metrics = metrics
            .filter(|resource| is_utilization(resource.at("target.type")))
            .map(|resource| resource.get("name"));
        let triggers = spec.get("triggers").items().filter(|trigger| {
            is_utilization(trigger.get("metricType")) || is_utilization(trigger.at("metadata.type"))
        });
        let named = metrics
            .chain(triggers.map(|trigger| trigger.get("type")))
            .filter_map(|field| Some((field.text()?, field)));
        named
            .chain(spec.get("targetCPUUtilizationPercentage").present().map(|field| ("cpu", field)))
            .collect()
    }

    /// Whether this is the HorizontalPodAutoscaler through which a ScaledObject works.
    pub fn works_for(self, other: Autoscaler) -> bool {
        let named = other.0.at("spec.advanced.horizontalPodAutoscalerConfig.name").text();
        let is_its_name = match named {
            Some(name) => self.0.name() == name,
            None => self.0.name().strip_prefix("keda-hpa-") == Some(other.0.name()),
        };
        self.0.is(Kind::HPA) && other.0.is(Kind::SCALED_OBJECT) && is_its_name
    }
}
