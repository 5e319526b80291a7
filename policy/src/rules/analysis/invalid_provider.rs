use super::faults::{self, ERRORS, Faults};
use crate::model::analysis::Metric;
use crate::model::duration::seconds;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;
use crate::schema::argo::{self, PROVIDERS};
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "analysis/invalid-provider",
    severity: Severity::Error,
    summary: "A metric's provider cannot take a measurement",
    why: "A metric needs exactly one provider. The provider checks its settings only at the first \
          measurement. If they are invalid, the run ends in `Error`, and the release is aborted.",
    bad: "
prometheus:
  address: prometheus.monitoring:9090
",
    good: "
prometheus:
  address: http://prometheus.monitoring:9090
",
    subjects: super::KINDS,
    check,
};

const AGGREGATORS: [&str; 9] = ["avg", "min", "max", "sum", "last", "percentile", "mean", "l2norm", "area"];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    faults::report(subject, cx, |metric, faults, cx| {
        let mut provider = Provider { metric, faults };
        provider.check_count();
        provider.check_common_settings();
        provider.check_datadog();
        if cx.argo_has(Behaviour::DatadogRequestTimeout) || !cx.settings.knows_argo || cx.is_accepted() {
            provider.check_request_timeout();
        }
        provider.check_web();
        provider.check_job();
    });
}

/// The provider of one metric. Messages never show an address or a body, which may hold a token.
struct Provider<'a, 'r> {
    metric: Metric<'a, 'r>,
    faults: &'r mut Faults<'a>,
}

impl<'a> Provider<'a, '_> {
    fn add(&mut self, field: Node<'a>, fault: &str, help: &str) {
        self.faults.add(field, format!("metric `{}` {fault}, {ERRORS}", self.metric.name()), help);
    }

    fn check_count(&mut self) {
        let provider = self.metric.node.get("provider");
        let built_in = provider.fields().filter(|(key, field)| {
            *key != "plugin" && field.exists() && argo::find(PROVIDERS, key).is_some()
        });
        let names = built_in.chain(provider.get("plugin").fields()).map(|(name, _)| name);
        let has_unknown = provider.fields().any(|(key, _)| argo::find(PROVIDERS, key).is_none());
        match names.clone().count() {
            0 if provider.is_map() && !has_unknown => {
                self.add(provider, "has no provider", "add one, such as `prometheus` or `job`")
            }
            0 | 1 => {}
            _ => self.add(
                provider,
                &format!("has the providers {}", quoted_list(names)),
                "give each its own metric",
            ),
        }
    }

    fn check_common_settings(&mut self) {
        let metric = self.metric;
        for path in ["provider.prometheus.address", "provider.web.url"] {
            if metric.text(path).is_some_and(|url| !url.is_empty() && !url.contains("://")) {
                self.add(
                    metric.node.at(path),
                    "has an address with no scheme",
                    "start it with `http://` or `https://`",
                );
            }
        }
        for path in [
            "provider.prometheus.rangeQuery.step",
            "provider.datadog.interval",
            "provider.cloudWatch.interval",
            "provider.skywalking.interval",
        ] {
            self.faults.require_duration(metric, path);
        }
        for settings in ["prometheus", "wavefront", "graphite", "influxdb", "skywalking"]
            .into_iter()
            .filter_map(|name| metric.provider(name))
        {
            if is_blank(settings.get("query")) && settings.is_map() && !has_slip(settings, "query") {
                self.add(settings.get("query"), "has no `query`", "add one");
            }
        }
        let timeout = metric.node.at("provider.prometheus.timeout");
        if timeout.int().is_some_and(|seconds| seconds < 0) {
            self.add(timeout, "has a negative `timeout`", "give it in seconds, or remove it");
        }
        for oauth in ["prometheus", "web"]
            .into_iter()
            .filter_map(|name| metric.provider(name)?.at("authentication.oauth2").present())
        {
            if !is_blank(oauth.get("tokenUrl"))
                && (is_blank(oauth.get("clientId")) || is_blank(oauth.get("clientSecret")))
            {
                self.add(
                    oauth,
                    "has a `tokenUrl` without full client credentials",
                    "set both `clientId` and `clientSecret`",
                );
            }
        }
    }

    fn check_datadog(&mut self) {
        let Some(datadog) = self.metric.provider("datadog").filter(|datadog| datadog.is_map()) else {
            return;
        };
        let [query, queries, formula, aggregator, version] =
            ["query", "queries", "formula", "aggregator", "apiVersion"].map(|key| datadog.get(key));
        let is_v1 = version.text().is_none_or(|version| version == "v1");
        match (!is_blank(query), queries.fields().count(), !is_blank(formula)) {
            (false, 0, _) => {
                self.add(query, "has no `query`", "add `query`, or `queries` with `apiVersion: v2`")
            }
            (true, 1.., _) => self.add(queries, "has both `query` and `queries`", "keep one of them"),
            (true, 0, true) => {
                self.add(formula, "has a `formula` and no `queries`", "name the query under `queries`")
            }
            (false, 1.., _) if is_v1 => {
                self.add(queries, "uses `queries` with Datadog's v1 API", "set `apiVersion: v2`")
            }
            (false, 2.., false) => self.add(
                queries,
                "has several `queries` and no `formula`",
                "add a `formula` that combines them",
            ),
            _ => {}
        }
        if is_v1 && !is_blank(aggregator) {
            self.add(aggregator, "uses `aggregator` with Datadog's v1 API", "set `apiVersion: v2`");
        }
        for (field, choices) in [(version, &["v1", "v2"][..]), (aggregator, &AGGREGATORS)] {
            if let Some(value) = field.rendered().filter(|value| !choices.contains(value)) {
                let message = format!(
                    "`{value}` is not a value of `{}`, so the API server refuses it",
                    field.key().unwrap_or_default()
                );
                self.faults.add(field, message, format!("use one of `{}`", choices.join("`, `")));
            }
        }
    }

    fn check_request_timeout(&mut self) {
        const PATH: &str = "provider.datadog.requestTimeout";
        self.faults.require_duration(self.metric, PATH);
        // `seconds` rounds, and `500ms` is valid.
        let is_positive = |text: &str| !text.starts_with('-') && text.contains(|c| matches!(c, '1'..='9'));
        if self.metric.text(PATH).is_some_and(|text| seconds(&text).is_some() && !is_positive(&text)) {
            self.add(
                self.metric.node.at(PATH),
                "has a `requestTimeout` of zero or less",
                "set one such as `30s`",
            );
        }
    }

    fn check_web(&mut self) {
        let Some(web) = self.metric.provider("web") else { return };
        let is_get = self
            .metric
            .text("provider.web.method")
            .is_some_and(|method| method.is_empty() || method == "GET");
        let mut bodies = [web.get("body"), web.get("jsonBody")].into_iter().filter(|body| !is_blank(*body));
        match (bodies.next(), bodies.next()) {
            (_, Some(second)) => self.add(second, "has both `body` and `jsonBody`", "keep one of them"),
            (Some(body), None) if is_get => {
                self.add(body, "sends a body with GET", "set `method` to `POST` or `PUT`")
            }
            _ => {}
        }
    }

    fn check_job(&mut self) {
        let Some(job) = self.metric.node.at("provider.job.spec").present() else { return };
        let policy = self.metric.text("provider.job.spec.template.spec.restartPolicy");
        if policy.is_some_and(|policy| policy != "Never" && policy != "OnFailure") {
            let fault = "has a Job with an invalid `restartPolicy`";
            self.add(
                job.at("template.spec.restartPolicy"),
                fault,
                "set `restartPolicy: Never` in the Job's pod template",
            );
        }
    }
}

fn is_blank(field: Node) -> bool {
    !field.exists() || field.str() == Some("")
}
