//! Cuts an object down to what the verdict reads.
//!
//! The fields are listed by name, so that nothing else, a pod's environment above all, can reach a
//! cache or a recording.

use serde_json::{Map, Value};

use super::family::Lineage;
use super::fields::{DEPLOYMENT_REVISION, ROLLOUT_REVISION, check_counts};
use super::pod::Pod;
use super::release::rollout::WORKLOAD_GENERATION;
use super::template::stand_ins;
use super::wait::SCALE_DOWN_DEADLINE;
use crate::api::InvalidInput;
use crate::api::progress::Condensed;
use crate::model::{Document, Kind, Node};

/// What to keep of a field. Of a list, the same is kept of each item.
enum Keep {
    All,
    /// These fields whole, and those in part.
    Fields(&'static [&'static str], &'static [(&'static str, Keep)]),
    /// The conditions of these types.
    Conditions(&'static [&'static str]),
}

use Keep::{All, Conditions, Fields};

/// Only that a map is there.
const PRESENCE: Keep = Fields(&[], &[]);
const CONDITION: Keep =
    Fields(&["type", "status", "reason", "message", "lastTransitionTime", "lastUpdateTime"], &[]);
const RUN: Keep = Fields(&["name", "status"], &[]);

const METADATA: Keep = Fields(
    &[
        "name",
        "namespace",
        "uid",
        "resourceVersion",
        "generation",
        "creationTimestamp",
        "deletionTimestamp",
        "labels",
    ],
    &[
        (
            "annotations",
            Fields(&[DEPLOYMENT_REVISION, ROLLOUT_REVISION, WORKLOAD_GENERATION, SCALE_DOWN_DEADLINE], &[]),
        ),
        ("ownerReferences", Fields(&["kind", "name", "uid", "controller"], &[])),
    ],
);

const STEP: Keep =
    Fields(&["setWeight"], &[("pause", All), ("analysis", PRESENCE), ("experiment", PRESENCE)]);
const STRATEGY: Keep = Fields(
    &[],
    &[
        ("blueGreen", Fields(&["autoPromotionEnabled", "autoPromotionSeconds"], &[])),
        ("canary", Fields(&[], &[("steps", STEP), ("trafficRouting", PRESENCE)])),
    ],
);
const WORKLOAD_SPEC: Keep = Fields(
    &["replicas", "selector", "paused", "minReadySeconds", "progressDeadlineSeconds", "workloadRef"],
    &[("strategy", STRATEGY)],
);
const BLUE_GREEN_STATUS: Keep = Fields(
    &["activeSelector", "scaleUpPreviewCheckPoint"],
    &[("prePromotionAnalysisRunStatus", RUN), ("postPromotionAnalysisRunStatus", RUN)],
);
const WORKLOAD_STATUS: Keep = Fields(
    &[
        "observedGeneration",
        "workloadObservedGeneration",
        "phase",
        "message",
        "replicas",
        "readyReplicas",
        "updatedReplicas",
        "availableReplicas",
        "currentPodHash",
        "currentStepIndex",
        "stableRS",
        "abort",
        "promoteFull",
        "pauseConditions",
        "controllerPause",
    ],
    &[
        ("conditions", Conditions(&["Progressing", "Available", "InvalidSpec", "ReplicaFailure"])),
        ("canary", Fields(&["currentExperiment", "weights"], &[("currentStepAnalysisRunStatus", RUN)])),
        ("blueGreen", BLUE_GREEN_STATUS),
    ],
);

/// Not a webhook's address or metadata, which may hold a token.
const ANALYSIS: Keep =
    Fields(&["interval", "iterations", "maxWeight", "threshold"], &[("webhooks", Fields(&["type"], &[]))]);
const CANARY_SPEC: Keep =
    Fields(&["targetRef", "progressDeadlineSeconds", "skipAnalysis", "suspend"], &[("analysis", ANALYSIS)]);
const CANARY_STATUS: Keep = Fields(
    &["phase", "canaryWeight", "iterations", "failedChecks", "lastAppliedSpec", "lastTransitionTime"],
    &[("conditions", Conditions(&["Promoted"]))],
);

const DAEMON_SET_STATUS: Keep = Fields(
    &[
        "observedGeneration",
        "desiredNumberScheduled",
        "currentNumberScheduled",
        "updatedNumberScheduled",
        "numberReady",
        "numberAvailable",
    ],
    &[],
);

const REPLICA_SET_SPEC: Keep = Fields(&["replicas"], &[]);
const REPLICA_SET_STATUS: Keep = Fields(
    &["replicas", "readyReplicas", "availableReplicas"],
    &[("conditions", Conditions(&["ReplicaFailure"]))],
);

/// Not the message of a container that exited, which is its own output.
const CONTAINER_STATE: Keep = Fields(
    &[],
    &[("waiting", Fields(&["reason"], &[])), ("terminated", Fields(&["reason", "exitCode"], &[]))],
);
const CONTAINER: Keep =
    Fields(&["name", "image", "restartCount"], &[("state", CONTAINER_STATE), ("lastState", CONTAINER_STATE)]);
const POD_STATUS: Keep = Fields(
    &["phase"],
    &[
        ("conditions", Conditions(&["Ready", "PodScheduled"])),
        ("initContainerStatuses", CONTAINER),
        ("containerStatuses", CONTAINER),
    ],
);

/// Shrinks an object for a cache or a recording; `None` if it plays no part in a release.
pub fn condense(object: &str) -> Result<Option<Condensed>, InvalidInput> {
    let document = Document::parse(object)?;
    let object = document.object();
    for field in ["apiVersion", "kind"].map(|key| object.at(key)) {
        if field.text().is_none() {
            let key = field.key().unwrap_or_default();
            return Err(InvalidInput::at(field, format!("the object has no `{key}`")));
        }
    }
    let lineage = Lineage::of(object);
    let (spec, status) = match object.kind() {
        _ if matches!(lineage, Lineage::Unrelated) => return Ok(None),
        Kind::POD => (PRESENCE, POD_STATUS),
        Kind::REPLICA_SET => (REPLICA_SET_SPEC, REPLICA_SET_STATUS),
        Kind::FLAGGER_CANARY => (CANARY_SPEC, CANARY_STATUS),
        Kind::DAEMON_SET | Kind::POD_TEMPLATE => (Fields(&["minReadySeconds"], &[]), DAEMON_SET_STATUS),
        _ => (WORKLOAD_SPEC, WORKLOAD_STATUS),
    };
    if object.name().is_empty() {
        return Err(InvalidInput::at(object.at("metadata.name"), "the object has no `metadata.name`"));
    }
    check_counts(object)?;

    let mut kept = fields(
        object.root(),
        &["apiVersion", "kind"],
        &[("metadata", METADATA), ("spec", spec), ("status", status)],
    );
    for (key, value) in stand_ins(object) {
        if let Value::Object(spec) = kept.entry("spec").or_insert_with(|| Map::new().into()) {
            spec.insert(key, value);
        }
    }
    if object.is(Kind::POD) {
        kept.insert("likeness".to_owned(), Pod(object).likeness().into());
    }
    let json = Value::Object(kept).to_string();
    Ok(Some(Condensed { object: object.id(), workload: lineage.workload_id(object), json }))
}

impl Keep {
    fn of(&self, field: Node) -> Value {
        match self {
            All => field.to_value(),
            Conditions(types) => {
                let wanted = |item: &Node| item.get("type").str().is_some_and(|name| types.contains(&name));
                field.items().filter(wanted).map(|condition| CONDITION.of(condition)).collect()
            }
            Fields(..) if field.is_list() => field.items().map(|item| self.of(item)).collect(),
            Fields(whole, partial) => fields(field, whole, partial).into(),
        }
    }
}

fn fields(map: Node, whole: &[&str], partial: &[(&str, Keep)]) -> Map<String, Value> {
    let wanted = whole.iter().map(|key| (*key, &All)).chain(partial.iter().map(|(key, keep)| (*key, keep)));
    wanted.filter_map(|(key, keep)| Some((key.to_owned(), keep.of(map.find(key)?.present()?)))).collect()
}
