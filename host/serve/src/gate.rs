//! Gets a verdict for every request in bounded time, and records it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rollguard_engine::Live;
use rollguard_engine::admission::{Admission, Decision, Write};
use rollguard_engine::check::{Checker, Diagnostic};
use rollguard_manifests::{Manifest, Manifests};
use rollguard_runtime::Policy;

use super::cache::Cache;
use super::failure::Failure;
use super::metrics::Metrics;
use super::verdict::Verdict;
use super::workers::Workers;
use super::write::{Asked, Change, with_field};
use super::{Enforce, OnError};

pub struct Gate {
    pub policy: Policy,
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
    pub async fn write(&self, asked: Asked, origin: Origin<'_>) -> Verdict {
        let start = Instant::now();
        let Asked { change, may_fail_closed, is_dry_run } = asked;
        let subject = change.subject().cloned();
        let mut verdict = match change {
            Change::Nothing => Verdict::default(),
            change => {
                self.decide(origin, may_fail_closed, |admission, cache| review(admission, cache, change))
                    .await
            }
        };
        verdict.subject = subject;
        self.record(&verdict, origin, is_dry_run, start);
        verdict
    }

    pub async fn bundle(&self, objects: Manifests, origin: Origin<'_>) -> Verdict {
        let start = Instant::now();
        let judge = move |admission: &Admission, cache: Option<&Cache>| {
            admission.review_together(&objects, cache.map(|cache| Live::Saved(cache.read().manifests())))
        };
        let verdict = self.decide(origin, true, judge).await;
        self.record(&verdict, origin, false, start);
        verdict
    }

    async fn decide(
        &self,
        origin: Origin<'_>,
        may_fail_closed: bool,
        judge: impl FnOnce(&Admission, Option<&Cache>) -> anyhow::Result<Decision> + Send + 'static,
    ) -> Verdict {
        let admission = Admission::new(&self.policy, &self.checker, self.enforce.as_setting());
        let cache = self.cache.clone().filter(|_| origin.may_see_cache);
        let job = self.workers.run(move || Ok(judge(&admission, cache.as_deref())?));
        let answer = tokio::time::timeout(self.timeout, job).await.unwrap_or(Err(Failure::Timeout));
        let fails_closed = may_fail_closed && self.on_error == OnError::Deny && self.enforce != Enforce::None;
        answer.map_or_else(|failure| Verdict::failed(failure, fails_closed), Verdict::from)
    }

    /// Logs name objects and rules, and never hold messages, which quote the objects' fields.
    fn record(&self, verdict: &Verdict, origin: Origin, is_dry_run: bool, start: Instant) {
        let Origin { route, uid, .. } = origin;
        let (metrics, decision, seconds) = (&self.metrics, verdict.label(), start.elapsed().as_secs_f64());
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
        let object = || verdict.subject.as_ref().map(ToString::to_string);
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

/// Looks up what the change touches, and asks the policy.
fn review(admission: &Admission, cache: Option<&Cache>, change: Change) -> anyhow::Result<Decision> {
    let write = match change {
        Change::Nothing => return Ok(Decision::default()),
        Change::Object(write) => write,
        Change::Scale { workload, replicas, .. } => {
            let Some(old) = cache.and_then(|cache| cache.read().get(&workload).cloned()) else {
                return Ok(Decision::default());
            };
            let json = with_field(&old.json, ["spec", "replicas"], replicas.into())?;
            let new = Arc::new(Manifest::new(old.id.clone(), json));
            Write { operation: "UPDATE".to_owned(), subresource: "scale".to_owned(), new, old: Some(old) }
        }
    };
    let mut scenes = Vec::new();
    if let Some(cache) = cache {
        let new = admission.checker.entry(write.new.clone())?;
        let old = write.old.clone().map(|old| admission.checker.entry(old)).transpose()?;
        scenes = cache.read().scenes(&new, old.as_ref());
    }
    admission.review(&write, &scenes)
}
