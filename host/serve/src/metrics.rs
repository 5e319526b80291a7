//! What `/metrics` reports. Every label has a bounded set of values.

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use super::failure::Failure;

type Fixed<const N: usize> = [(&'static str, &'static str); N];
type Owned<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    /// By `route`, `decision` and `dry_run`.
    pub decisions: Family<Fixed<3>, Counter>,
    /// By `rule` and `decision`.
    pub findings: Family<Owned<2>, Counter>,
    /// By `route`.
    pub durations: Family<Fixed<1>, Histogram>,
    /// By `cause`.
    pub failures: Family<Fixed<1>, Counter>,
    /// By `status`.
    pub refusals: Family<Owned<1>, Counter>,
    /// By `kind`.
    pub cached_objects: Family<Owned<1>, Gauge>,
    /// By `kind`.
    pub watch_errors: Family<Owned<1>, Counter>,
    /// By `result`.
    pub certificate_reloads: Family<Fixed<1>, Counter>,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        // From 125 microseconds to 8 seconds.
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.000_125, 2.0, 17));
        let mut registry = Registry::with_prefix("rollguard");
        let all = &mut registry;
        let metrics = Self {
            decisions: add(all, "decisions", "Requests that were answered", Family::default()),
            findings: add(all, "findings", "Faults that were denied or warned of", Family::default()),
            durations: add(
                all,
                "decision_duration_seconds",
                "Time to reach a decision, with the wait for a worker",
                Family::new_with_constructor(histogram),
            ),
            failures: add(all, "failures", "Requests that could not be checked", Family::default()),
            refusals: add(all, "refused_requests", "Requests that could not be read", Family::default()),
            cached_objects: add(all, "cached_objects", "Objects in the watch cache", Family::default()),
            watch_errors: add(all, "watch_errors", "Failed reads from the API server", Family::default()),
            certificate_reloads: add(
                all,
                "certificate_reloads",
                "Changes to the TLS files",
                Family::default(),
            ),
            registry,
        };
        // An alert on the rate of a series misses the increase that creates it.
        for cause in Failure::CAUSES {
            metrics.failures.get_or_create_owned(&[("cause", cause)]);
        }
        metrics
    }

    /// In the OpenMetrics text format.
    pub fn encode(&self) -> String {
        let mut encoded = String::new();
        text::encode(&mut encoded, &self.registry).expect("writing to a string cannot fail");
        encoded
    }
}
