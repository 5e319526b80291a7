//! The `spec` of an Experiment, an analysis template and an AnalysisRun.

use super::Shape::{self, *};
use super::common::*;
use super::{field, required};

pub const EXPERIMENT: Shape = Struct(&[
    required("templates", List(&EXPERIMENT_TEMPLATE)),
    field("duration", Text),
    field("analyses", List(&EXPERIMENT_ANALYSIS)),
    field("analysisRunMetadata", METADATA).since(1, 7),
    field("dryRun", DRY_RUN).since(1, 2),
    field("measurementRetention", RETENTION).since(1, 2),
    field("progressDeadlineSeconds", Int32),
    field("scaleDownDelaySeconds", Int32).since(1, 1),
    field("terminate", Bool),
]);
const EXPERIMENT_TEMPLATE: Shape = Struct(&[
    required("name", Name),
    required("selector", SELECTOR).atomic(),
    required("template", POD_TEMPLATE),
    field("minReadySeconds", Int32),
    field("replicas", Int32),
    field("service", EXPERIMENT_SERVICE).since(1, 1),
]);
const EXPERIMENT_ANALYSIS: Shape = Struct(&[
    required("name", Text),
    required("templateName", Name),
    field("args", ARGS),
    field("clusterScope", Bool),
    field("requiredForCompletion", Bool),
]);

pub const TEMPLATE: Shape = Struct(&[
    field("metrics", List(&METRIC)),
    field("args", ARGS),
    field("dryRun", DRY_RUN).since(1, 2),
    field("measurementRetention", RETENTION).since(1, 2),
    field("templates", TEMPLATE_REFS).since(1, 7),
]);
pub const RUN: Shape = Struct(&[
    required("metrics", List(&METRIC)),
    field("args", ARGS),
    field("dryRun", DRY_RUN).since(1, 2),
    field("measurementRetention", RETENTION).since(1, 2),
    field("terminate", Bool),
    field("ttlStrategy", TTL).since(1, 7),
]);
const TTL: Shape = Struct(&[
    field("secondsAfterCompletion", Int32),
    field("secondsAfterFailure", Int32),
    field("secondsAfterSuccess", Int32),
]);
const ARGS: Shape =
    List(&Struct(&[required("name", Text), field("value", Text), field("valueFrom", VALUE_FROM)]));
const VALUE_FROM: Shape = Struct(&[
    field("fieldRef", FIELD_REF),
    field("secretKeyRef", Struct(&[required("name", Text), required("key", Text)])),
]);

const METRIC: Shape = Struct(&[
    required("name", Text),
    required("provider", Struct(PROVIDERS)),
    field("interval", Text),
    field("count", IntOrText),
    field("successCondition", Text),
    field("failureCondition", Text),
    field("failureLimit", IntOrText),
    field("initialDelay", Text),
    field("consecutiveErrorLimit", IntOrText),
    field("consecutiveSuccessLimit", IntOrText).since(1, 8),
    field("inconclusiveLimit", IntOrText),
]);
pub const PROVIDERS: &[super::Field] = &[
    field("prometheus", PROMETHEUS),
    field(
        "job",
        Struct(&[field("metadata", POD_METADATA), required("spec", Map(&Any)).generated("jobSpec")]),
    ),
    field("web", WEB),
    field("datadog", DATADOG),
    field("cloudWatch", CLOUD_WATCH).since(1, 1),
    field("graphite", ADDRESSED_QUERY).since(1, 1),
    field("influxdb", Struct(&[field("profile", Text), field("query", Text)])).since(1, 3),
    field("kayenta", KAYENTA),
    field("newRelic", NEW_RELIC),
    field("plugin", Map(&Any)).since(1, 5),
    field("skywalking", SKYWALKING).since(1, 5),
    field("wavefront", ADDRESSED_QUERY),
];
const ADDRESSED_QUERY: Shape = Struct(&[field("address", Text), field("query", Text)]);
const SKYWALKING: Shape = Struct(&[field("address", Text), field("query", Text), field("interval", Text)]);
const NEW_RELIC: Shape =
    Struct(&[required("query", Text), field("profile", Text), field("timeout", Int64).since(1, 8)]);
const PROMETHEUS: Shape = Struct(&[
    field("address", Text),
    field("query", Text),
    field("authentication", AUTHENTICATION).since(1, 6),
    field("headers", HEADERS).since(1, 6),
    field("insecure", Bool).since(1, 6),
    field("rangeQuery", Struct(&[field("start", Text), field("end", Text), field("step", Text)])).since(1, 8),
    field("timeout", Int64).since(1, 6),
]);
const WEB: Shape = Struct(&[
    required("url", Name),
    field("authentication", AUTHENTICATION).since(1, 7),
    field("body", Text).since(1, 2),
    field("headers", HEADERS),
    field("insecure", Bool),
    field("jsonBody", Map(&Any)).since(1, 4),
    field("jsonPath", Text),
    field("method", Text).since(1, 2),
    field("timeoutSeconds", Int64),
]);
const HEADERS: Shape = List(&Struct(&[required("key", Text), required("value", Text)]));
const AUTHENTICATION: Shape = Struct(&[
    field("oauth2", OAUTH2).since(1, 7),
    field("sigv4", Struct(&[field("profile", Text), field("region", Text), field("roleArn", Text)])),
]);
const OAUTH2: Shape = Struct(&[
    field("clientId", Text),
    field("clientSecret", Text),
    field("scopes", TEXTS),
    field("tokenUrl", Text),
]);
const DATADOG: Shape = Struct(&[
    field("aggregator", Text).since(1, 7),
    field("apiVersion", Text).since(1, 5).defaulting_to("v1"),
    field("formula", Text).since(1, 7),
    field("interval", Text).defaulting_to("5m"),
    field("queries", TEXT_MAP).since(1, 7),
    field("query", Text),
    field("requestTimeout", Text).since(1, 10),
    field("secretRef", Struct(&[field("name", Text), field("namespaced", Bool)])).since(1, 8),
]);

const CLOUD_WATCH: Shape =
    Struct(&[field("interval", Text), required("metricDataQueries", List(&DATA_QUERY))]);
const DATA_QUERY: Shape = Struct(&[
    field("expression", Text),
    field("id", Text),
    field("label", Text),
    field("metricStat", METRIC_STAT),
    field("period", IntOrText),
    field("returnData", Bool),
]);
const METRIC_STAT: Shape = Struct(&[
    field("metric", STAT_SOURCE),
    field("period", IntOrText),
    field("stat", Text),
    field("unit", Text),
]);
const STAT_SOURCE: Shape = Struct(&[
    field("dimensions", List(&Struct(&[field("name", Text), field("value", Text)]))),
    field("metricName", Text),
    field("namespace", Text),
]);

const KAYENTA: Shape = Struct(&[
    required("address", Text),
    required("application", Text),
    required("canaryConfigName", Text),
    required("configurationAccountName", Text),
    field("lookback", Bool).since(1, 9),
    required("metricsAccountName", Text),
    required("scopes", List(&KAYENTA_SCOPES)),
    required("storageAccountName", Text),
    required("threshold", Struct(&[required("marginal", Int64), required("pass", Int64)])),
]);
const KAYENTA_SCOPES: Shape = Struct(&[
    required("name", Text),
    required("controlScope", KAYENTA_SCOPE),
    required("experimentScope", KAYENTA_SCOPE),
]);
const KAYENTA_SCOPE: Shape = Struct(&[
    required("region", Text),
    required("scope", Text),
    required("step", Int64),
    field("start", Text),
    field("end", Text),
]);
