//! Flagger's `Canary` and `MetricTemplate`, as of its 1.44.

mod metric;
mod provider;
pub mod query;

pub use metric::{Metric, MetricSource};
pub use provider::Provider;

use super::{Kind, Node, Object};

/// The labels by which Flagger can select pods, unless it is started with `-selector-labels`.
pub const SELECTOR_LABELS: [&str; 3] = ["app", "name", "app.kubernetes.io/name"];

#[derive(Clone, Copy, Debug)]
pub struct FlaggerCanary<'a>(pub Object<'a>);

impl<'a> FlaggerCanary<'a> {
    pub fn of(object: Object<'a>) -> Option<Self> {
        object.is(Kind::FLAGGER_CANARY).then_some(Self(object))
    }

    pub fn analysis(self) -> Node<'a> {
        self.0.at("spec.analysis")
    }

    pub fn skips_analysis(self) -> bool {
        self.0.at("spec.skipAnalysis").is_true()
    }

    /// Whether the analysis runs a fixed number of times (A/B or blue-green), with no steps.
    pub fn has_iterations(self) -> bool {
        self.analysis().get("iterations").int().is_some_and(|count| count > 0)
    }

    pub fn metrics(self) -> impl Iterator<Item = Metric<'a>> + Clone {
        self.analysis().get("metrics").items().map(Metric)
    }

    pub fn webhooks(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.analysis().get("webhooks").items()
    }

    /// `None` when the choice is left to the controller's flags, or is unknown.
    pub fn provider(self) -> Option<Provider> {
        Provider::named(self.0.at("spec.provider").text()?)
    }

    /// As [`provider`](Self::provider), or else the one that its other fields suggest. Istio is the flag's default.
    pub fn likely_provider(self) -> Provider {
        let has = |path| self.0.at(path).exists();
        self.provider().unwrap_or(match () {
            _ if has("spec.service.gatewayRefs") => Provider::GatewayApi,
            _ if has("spec.ingressRef") => Provider::Nginx,
            _ => Provider::Istio,
        })
    }

    /// The kind of the Deployment or DaemonSet that it releases, and the field with its name.
    pub fn workload(self) -> Option<(Kind<'static>, Node<'a>)> {
        self.reference("spec.targetRef", [Kind::DEPLOYMENT, Kind::DAEMON_SET])
    }

    /// The kind of its autoscaler, and the field with its name.
    pub fn autoscaler(self) -> Option<(Kind<'static>, Node<'a>)> {
        self.reference("spec.autoscalerRef", [Kind::HPA, Kind::SCALED_OBJECT])
    }

    /// The field with the name of the Service that clients use. Flagger makes that Service, and two
    /// more with `-primary` and `-canary` after the name.
    pub fn apex_name(self) -> Node<'a> {
        let named = self.0.at("spec.service.name");
        if named.text().is_some() { named } else { self.0.at("spec.targetRef.name") }
    }

    /// Flagger goes by `kind` alone.
    fn reference(self, path: &'a str, kinds: [Kind<'static>; 2]) -> Option<(Kind<'static>, Node<'a>)> {
        let reference = self.0.at(path);
        let kind = kinds.into_iter().find(|kind| reference.get("kind").str() == Some(kind.name))?;
        Some((kind, reference.get("name")))
    }
}

/// The one entry of a workload's selector that Flagger uses: its key, and the field with its value.
pub fn selector_label(workload: Object<'_>) -> Option<(&'static str, Node<'_>)> {
    let labels = workload.at("spec.selector.matchLabels");
    SELECTOR_LABELS.into_iter().find_map(|key| Some((key, labels.find(key)?)))
}
