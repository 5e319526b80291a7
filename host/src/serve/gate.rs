//! Gets a verdict for every request in bounded time, and records it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::cache::Cache;
use super::failure::Failure;
use super::metrics::Metrics;
use super::review::{Enforce, Review};
use super::verdict::Verdict;
use super::workers::Workers;
use super::write::{Change, Write};
use crate::check::{Checker, Diagnostic};
use crate::input::Manifests;
use crate::report::describe;

/// The answer to a request that could not be judged.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OnError {
    /// Fail open, with a warning
    #[default]
    Allow,
    /// Fail closed
    Deny,
}

pub struct Gate {
    pub checker: Checker,
    pub cache: Option<Arc<Cache>>,
    pub workers: Workers,
    pub metrics: Arc<Metrics>,
    pub enforce: Enforce,
    pub on_error: OnError,
    pub timeout: Duration,
}

/// Where a request came from.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub route: &'static str,
    /// The API server's id for the request.
    pub uid: Option<&'a str>,
    pub may_see_cache: bool,
}

impl Gate {
    pub async fn write(&self, write: Write, origin: Origin<'_>) -> Verdict {
        let start = Instant::now();
        let Write { change, may_be_denied, is_dry_run } = write;
        let enforce = if may_be_denied { self.enforce } else { Enforce::None };
        let subject = change.subject().cloned();
        let mut verdict = match change {
            Change::Nothing => Verdict::default(),
            change => self.decide(origin, enforce, move |review| review.change(&change)).await,
        };
        verdict.subject = subject;
        self.record(&verdict, origin, is_dry_run, start);
        verdict
    }

    pub async fn bundle(&self, objects: Manifests, origin: Origin<'_>) -> Verdict {
        let start = Instant::now();
        let verdict = self.decide(origin, self.enforce, move |review| review.bundle(&objects)).await;
        self.record(&verdict, origin, false, start);
        verdict
    }

    async fn decide(
        &self,
        origin: Origin<'_>,
        enforce: Enforce,
        judge: impl FnOnce(&Review) -> Result<Verdict, Failure> + Send + 'static,
    ) -> Verdict {
        let review = Review {
            checker: self.checker.isolated(),
            cache: self.cache.clone().filter(|_| origin.may_see_cache),
            enforce,
            deadline: Instant::now() + self.timeout,
        };
        let answer = tokio::time::timeout(self.timeout, self.workers.run(move || judge(&review))).await;
        let fails_closed = self.on_error == OnError::Deny && enforce != Enforce::None;
        answer
            .unwrap_or(Err(Failure::Timeout))
            .unwrap_or_else(|failure| Verdict::failed(failure, fails_closed))
    }

    /// Logs name objects and rules, and never hold messages, which quote the objects' fields.
    fn record(&self, verdict: &Verdict, origin: Origin, is_dry_run: bool, start: Instant) {
        let Origin { route, uid, .. } = origin;
        let (metrics, decision, seconds) = (&self.metrics, verdict.decision(), start.elapsed().as_secs_f64());
        let dry_run = if is_dry_run { "true" } else { "false" };
        metrics
            .decisions
            .get_or_create(&[("route", route), ("decision", decision), ("dry_run", dry_run)])
            .inc();
        metrics.durations.get_or_create(&[("route", route)]).observe(seconds);
        let count = |found: &Diagnostic, decision: &str| {
            metrics
                .findings
                .get_or_create(&[("rule", found.rule.clone()), ("decision", decision.into())])
                .inc();
        };
        verdict.denied().for_each(|found| count(found, "denied"));
        verdict.warned().for_each(|found| count(found, "warned"));

        // A log line costs a good part of a request, so these are worked out only for one that is written.
        let object = || verdict.subject.as_ref().map(describe);
        let rules = || {
            let rules = verdict.denied().chain(verdict.warned()).map(|found| found.rule.as_str());
            Vec::from_iter(rules.collect::<BTreeSet<_>>()).join(",")
        };
        let dry_run = is_dry_run;
        if let Some(cause) = verdict.failure.as_ref().map(Failure::cause) {
            metrics.failures.get_or_create(&[("cause", cause)]).inc();
            tracing::warn!(route, uid, object = object(), dry_run, cause, seconds, "{decision}");
        } else if verdict.is_allowed() {
            tracing::debug!(route, uid, object = object(), dry_run, rules = rules(), seconds, "{decision}");
        } else {
            tracing::info!(route, uid, object = object(), dry_run, rules = rules(), seconds, "{decision}");
        }
    }
}
