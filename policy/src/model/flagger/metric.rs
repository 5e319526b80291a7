//! A Canary's metrics, and where their values come from.

use crate::model::{Namespace, Node};

/// An item of `spec.analysis.metrics`.
#[derive(Clone, Copy, Debug)]
pub struct Metric<'a>(pub Node<'a>);

impl<'a> Metric<'a> {
    /// Built in, in percent.
    pub const SUCCESS_RATE: &'static str = "request-success-rate";
    /// Built in, in milliseconds.
    pub const DURATION: &'static str = "request-duration";

    pub fn name(self) -> &'a str {
        self.0.get("name").str().unwrap_or_default()
    }

    pub fn is_built_in(self) -> bool {
        [Self::SUCCESS_RATE, Self::DURATION].contains(&self.name())
    }

    /// The namespace of its MetricTemplate, and the field with the name.
    pub fn template(self) -> Option<(Namespace<'a>, Node<'a>)> {
        let reference = self.0.get("templateRef").present()?;
        Some((self.0.object().namespace().unless_named_by(reference.get("namespace")), reference.get("name")))
    }
}

/// A `provider.type` of a MetricTemplate.
#[derive(Clone, Copy, Debug)]
pub struct MetricSource {
    pub name: &'static str,
    /// The fields of `provider` that it cannot do without.
    pub required: &'static [&'static str],
    /// Whether it takes the time range of a query from the metric's `interval`.
    pub reads_interval: bool,
}

impl MetricSource {
    pub const ALL: &[Self] = &[
        Self { name: "cloudwatch", required: &["region"], reads_interval: true },
        Self { name: "datadog", required: &["secretRef"], reads_interval: true },
        Self { name: "dynatrace", required: &["address", "secretRef"], reads_interval: true },
        Self { name: "externalmetrics", required: &[], reads_interval: false },
        Self { name: "graphite", required: &["address"], reads_interval: false },
        Self { name: "influxdb", required: &["address"], reads_interval: false },
        Self { name: "keptn", required: &[], reads_interval: false },
        Self { name: "newrelic", required: &["secretRef"], reads_interval: true },
        Self { name: "prometheus", required: &["address"], reads_interval: false },
        Self { name: "splunk", required: &["address", "secretRef"], reads_interval: true },
        Self { name: "stackdriver", required: &[], reads_interval: false },
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|source| source.name == name).copied()
    }
}
