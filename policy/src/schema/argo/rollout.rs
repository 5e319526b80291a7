//! The `spec` of a Rollout.

use super::Shape::{self, *};
use super::common::*;
use super::traffic_routing::TRAFFIC_ROUTING;
use super::{field, needed, required};

pub const ROLLOUT: Shape = Struct(&[
    field("replicas", Int32),
    field("selector", SELECTOR).frozen(),
    field("template", POD_TEMPLATE),
    field("strategy", Struct(&[field("canary", CANARY), field("blueGreen", BLUE_GREEN)])),
    field("progressDeadlineAbort", Bool).since(1, 1),
    field("progressDeadlineSeconds", Int32),
    field("revisionHistoryLimit", Int32),
    field("minReadySeconds", Int32),
    field("workloadRef", WORKLOAD_REF),
    field("analysis", RUN_HISTORY).since(1, 1),
    field("paused", Bool),
    field("restartAt", Time),
    field("rollbackWindow", Struct(&[field("revisions", Int32)])).since(1, 4),
]);
const WORKLOAD_REF: Shape = Struct(&[
    needed("apiVersion", Name),
    needed("kind", Name),
    needed("name", Name),
    field("scaleDown", Text).since(1, 7),
]);
const RUN_HISTORY: Shape =
    Struct(&[field("successfulRunHistoryLimit", Int32), field("unsuccessfulRunHistoryLimit", Int32)]);

const BLUE_GREEN: Shape = Struct(&[
    required("activeService", Name),
    field("previewService", Text),
    field("abortScaleDownDelaySeconds", Int32).since(1, 1),
    field("activeMetadata", METADATA),
    field("antiAffinity", ANTI_AFFINITY),
    field("autoPromotionEnabled", Bool),
    field("autoPromotionSeconds", Int32),
    field("maxUnavailable", IntOrText),
    field("postPromotionAnalysis", ANALYSIS),
    field("prePromotionAnalysis", ANALYSIS),
    field("previewMetadata", METADATA),
    field("previewReplicaCount", Int32),
    field("scaleDownDelayRevisionLimit", Int32),
    field("scaleDownDelaySeconds", Int32),
]);
const CANARY: Shape = Struct(&[
    field("steps", List(&Struct(STEP_KINDS))),
    field("stableService", Text),
    field("canaryService", Text),
    field("trafficRouting", TRAFFIC_ROUTING),
    field("abortScaleDownDelaySeconds", Int32).since(1, 1),
    field("analysis", Struct(ANALYSIS_FIELDS)),
    field("antiAffinity", ANTI_AFFINITY),
    field("canaryMetadata", METADATA),
    field("dynamicStableScale", Bool).since(1, 1),
    field("maxSurge", IntOrText),
    field("maxUnavailable", IntOrText),
    field("minPodsPerReplicaSet", Int32).since(1, 4),
    field("pingPong", Struct(&[required("pingService", Name), required("pongService", Name)])).since(1, 2),
    field("replicaProgressThreshold", Struct(&[required("type", Text), required("value", Int32)]))
        .since(1, 9),
    field("scaleDownDelayRevisionLimit", Int32),
    field("scaleDownDelaySeconds", Int32),
    field("stableMetadata", METADATA),
]);
const ANTI_AFFINITY: Shape = Struct(&[
    field("preferredDuringSchedulingIgnoredDuringExecution", Struct(&[required("weight", Int32)])),
    field("requiredDuringSchedulingIgnoredDuringExecution", Struct(&[])),
]);

/// Only a background analysis has the first.
const ANALYSIS_FIELDS: &[super::Field] = &[
    field("startingStep", Int32),
    field("templates", TEMPLATE_REFS),
    field("args", ARGS),
    field("analysisRunMetadata", METADATA).since(1, 6),
    field("dryRun", DRY_RUN).since(1, 2),
    field("measurementRetention", RETENTION).since(1, 2),
];
const ANALYSIS: Shape = Struct(ANALYSIS_FIELDS.split_at(1).1);
const ARGS: Shape =
    List(&Struct(&[required("name", Text), field("value", Text), field("valueFrom", VALUE_FROM)]));
const VALUE_FROM: Shape = Struct(&[field("fieldRef", FIELD_REF), field("podTemplateHashValue", Text)]);

pub const STEP_KINDS: &[super::Field] = &[
    field("setWeight", Int32),
    field("pause", Struct(&[field("duration", IntOrText)])),
    field("analysis", ANALYSIS),
    field("experiment", EXPERIMENT),
    field("setCanaryScale", CANARY_SCALE),
    field("setHeaderRoute", Struct(&[field("name", Text), field("match", List(&HEADER_MATCH))])).since(1, 3),
    field("setMirrorRoute", MIRROR_ROUTE).since(1, 3),
    field("plugin", Struct(&[required("name", Name), field("config", Map(&Any))])).since(1, 8),
];
const CANARY_SCALE: Shape =
    Struct(&[field("replicas", Int32), field("weight", Int32), field("matchTrafficWeight", Bool)]);
const HEADER_MATCH: Shape = Struct(&[required("headerName", Text), required("headerValue", STRING_MATCH)]);
const MIRROR_ROUTE: Shape =
    Struct(&[required("name", Text), field("percentage", Int32), field("match", List(&MIRROR_MATCH))]);
const MIRROR_MATCH: Shape = Struct(&[
    field("method", STRING_MATCH),
    field("path", STRING_MATCH),
    field("headers", Map(&STRING_MATCH)),
]);
const STRING_MATCH: Shape = Struct(&[field("exact", Text), field("prefix", Text), field("regex", Text)]);

const EXPERIMENT: Shape = Struct(&[
    required("templates", List(&EXPERIMENT_TEMPLATE)),
    field("duration", Text),
    field("analyses", List(&EXPERIMENT_ANALYSIS)),
    field("analysisRunMetadata", METADATA).since(1, 7),
    field("dryRun", DRY_RUN).since(1, 7),
    field("scaleDownDelaySeconds", Int32).since(1, 9),
]);
const EXPERIMENT_TEMPLATE: Shape = Struct(&[
    required("name", Name),
    required("specRef", Name),
    field("metadata", METADATA),
    field("replicas", Int32),
    field("selector", SELECTOR).atomic(),
    field("service", EXPERIMENT_SERVICE).since(1, 5),
    field("weight", Int32).since(1, 1),
]);
const EXPERIMENT_ANALYSIS: Shape = Struct(&[
    required("name", Text),
    required("templateName", Name),
    field("args", ARGS),
    field("clusterScope", Bool),
    field("requiredForCompletion", Bool),
]);
