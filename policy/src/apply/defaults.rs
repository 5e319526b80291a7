//! The defaults that the API server sets in code, which its OpenAPI therefore leaves out.
//!
//! They are those of Kubernetes 1.34 with its default feature gates.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::json::{Edit, is_zero};

/// For each Go struct, in order of name, the fields that always default to the same value.
#[rustfmt::skip]
const CONSTANTS: &[(&str, &str)] = &[
    ("admissionregistration.v1.MatchResources", r#"{"matchPolicy":"Equivalent","namespaceSelector":{},"objectSelector":{}}"#),
    ("admissionregistration.v1.MutatingWebhook", WEBHOOK),
    ("admissionregistration.v1.NamedRuleWithOperations", r#"{"scope":"*"}"#),
    ("admissionregistration.v1.RuleWithOperations", r#"{"scope":"*"}"#),
    ("admissionregistration.v1.ServiceReference", r#"{"port":443}"#),
    ("admissionregistration.v1.ValidatingAdmissionPolicySpec", r#"{"failurePolicy":"Fail"}"#),
    ("admissionregistration.v1.ValidatingWebhook", WEBHOOK),
    ("apiextensions.v1.CustomResourceDefinitionSpec", r#"{"conversion":{"strategy":"None"}}"#),
    ("apiextensions.v1.ServiceReference", r#"{"port":443}"#),
    ("apiregistration.v1.ServiceReference", r#"{"port":443}"#),
    ("apps.v1.DaemonSetSpec", r#"{"revisionHistoryLimit":10}"#),
    ("apps.v1.DaemonSetUpdateStrategy", r#"{"type":"RollingUpdate"}"#),
    ("apps.v1.DeploymentSpec", r#"{"progressDeadlineSeconds":600,"replicas":1,"revisionHistoryLimit":10}"#),
    ("apps.v1.DeploymentStrategy", r#"{"type":"RollingUpdate"}"#),
    ("apps.v1.ReplicaSetSpec", r#"{"replicas":1}"#),
    ("apps.v1.StatefulSetSpec", r#"{"podManagementPolicy":"OrderedReady","replicas":1,"revisionHistoryLimit":10}"#),
    ("autoscaling.v1.HorizontalPodAutoscalerSpec", r#"{"minReplicas":1}"#),
    ("autoscaling.v2.HorizontalPodAutoscalerSpec", r#"{"minReplicas":1,"metrics":[
        {"type":"Resource","resource":{"name":"cpu","target":{"type":"Utilization","averageUtilization":80}}}]}"#),
    ("batch.v1.CronJobSpec", r#"{"concurrencyPolicy":"Allow","failedJobsHistoryLimit":1,"successfulJobsHistoryLimit":3,"suspend":false}"#),
    ("batch.v1.PodFailurePolicyOnPodConditionsPattern", r#"{"status":"True"}"#),
    ("core.v1.ConfigMapVolumeSource", FILE_MODE),
    ("core.v1.Container", CONTAINER),
    ("core.v1.DownwardAPIVolumeSource", FILE_MODE),
    ("core.v1.EndpointPort", r#"{"protocol":"TCP"}"#),
    ("core.v1.EphemeralContainer", CONTAINER),
    ("core.v1.HTTPGetAction", r#"{"path":"/","scheme":"HTTP"}"#),
    ("core.v1.HostPathVolumeSource", r#"{"type":""}"#),
    ("core.v1.ObjectFieldSelector", r#"{"apiVersion":"v1"}"#),
    ("core.v1.PersistentVolumeClaimSpec", r#"{"volumeMode":"Filesystem"}"#),
    ("core.v1.PersistentVolumeClaimStatus", r#"{"phase":"Pending"}"#),
    ("core.v1.PersistentVolumeSpec", r#"{"persistentVolumeReclaimPolicy":"Retain","volumeMode":"Filesystem"}"#),
    ("core.v1.PodSpec", r#"{"dnsPolicy":"ClusterFirst","restartPolicy":"Always","schedulerName":"default-scheduler",
        "securityContext":{},"terminationGracePeriodSeconds":30}"#),
    ("core.v1.Probe", r#"{"failureThreshold":3,"periodSeconds":10,"successThreshold":1,"timeoutSeconds":1}"#),
    ("core.v1.ProjectedVolumeSource", FILE_MODE),
    ("core.v1.ResourceFieldSelector", r#"{"divisor":"0"}"#),
    ("core.v1.Secret", r#"{"type":"Opaque"}"#),
    ("core.v1.SecretVolumeSource", FILE_MODE),
    ("core.v1.ServiceAccountTokenProjection", r#"{"expirationSeconds":3600}"#),
    ("core.v1.ServiceSpec", r#"{"sessionAffinity":"None","type":"ClusterIP"}"#),
    ("discovery.v1.EndpointPort", r#"{"name":"","protocol":"TCP"}"#),
    ("flowcontrol.v1.ExemptPriorityLevelConfiguration", r#"{"lendablePercent":0,"nominalConcurrencyShares":0}"#),
    ("flowcontrol.v1.FlowSchemaSpec", r#"{"matchingPrecedence":1000}"#),
    ("flowcontrol.v1.LimitedPriorityLevelConfiguration", r#"{"lendablePercent":0,"nominalConcurrencyShares":30}"#),
    ("flowcontrol.v1.QueuingConfiguration", r#"{"handSize":8,"queueLengthLimit":50,"queues":64}"#),
    ("networking.v1.IngressClassParametersReference", r#"{"scope":"Cluster"}"#),
    ("networking.v1.NetworkPolicyPort", r#"{"protocol":"TCP"}"#),
    ("rbac.v1.RoleRef", r#"{"apiGroup":"rbac.authorization.k8s.io"}"#),
    ("resource.v1.DeviceSubRequest", r#"{"allocationMode":"ExactCount"}"#),
    ("resource.v1.ExactDeviceRequest", r#"{"allocationMode":"ExactCount"}"#),
    ("scheduling.v1.PriorityClass", r#"{"preemptionPolicy":"PreemptLowerPriority"}"#),
    ("storage.v1.CSIDriverSpec", r#"{"attachRequired":true,"fsGroupPolicy":"ReadWriteOnceWithFSType","podInfoOnMount":false,
        "requiresRepublish":false,"seLinuxMount":false,"storageCapacity":false,"volumeLifecycleModes":["Persistent"]}"#),
    ("storage.v1.StorageClass", r#"{"reclaimPolicy":"Delete","volumeBindingMode":"Immediate"}"#),
];

const CONTAINER: &str =
    r#"{"terminationMessagePath":"/dev/termination-log","terminationMessagePolicy":"File"}"#;
const FILE_MODE: &str = r#"{"defaultMode":420}"#;
const WEBHOOK: &str = r#"{"failurePolicy":"Fail","matchPolicy":"Equivalent","namespaceSelector":{},
    "objectSelector":{},"timeoutSeconds":10}"#;
const SCALE_UP: &str = r#"{"selectPolicy":"Max","stabilizationWindowSeconds":0,"policies":[
    {"type":"Pods","value":4,"periodSeconds":15},{"type":"Percent","value":100,"periodSeconds":15}]}"#;
const SCALE_DOWN: &str =
    r#"{"selectPolicy":"Max","policies":[{"type":"Percent","value":100,"periodSeconds":15}]}"#;

/// Fills in a value of the Go struct `name`, whose fields have been filled in already.
pub(super) fn fill(name: &str, value: &mut Value) {
    if let Ok(index) = CONSTANTS.binary_search_by_key(&name, |(name, _)| name) {
        fill_from_json(value, "", CONSTANTS[index].1);
    }
    match name {
        "admissionregistration.v1.MutatingWebhook" => value.fill("/reinvocationPolicy", "Never"),
        "apiextensions.v1.CustomResourceDefinitionNames" => crd_names(value),
        "apps.v1.DaemonSetUpdateStrategy" => rolling_update(value, r#"{"maxSurge":0,"maxUnavailable":1}"#),
        "apps.v1.DeploymentStrategy" => rolling_update(value, r#"{"maxSurge":"25%","maxUnavailable":"25%"}"#),
        "apps.v1.StatefulSetSpec" => stateful_set(value),
        "autoscaling.v2.HorizontalPodAutoscalerBehavior" => {
            fill_from_json(value, "/scaleUp", SCALE_UP);
            fill_from_json(value, "/scaleDown", SCALE_DOWN);
        }
        "batch.v1.Job" => job(value),
        "core.v1.Container" | "core.v1.EphemeralContainer" => {
            value.fill("/imagePullPolicy", pull_policy(value["image"].as_str().unwrap_or_default()));
        }
        "core.v1.LimitRangeItem" if value["type"] == "Container" => {
            fill_from_field(value, "/default", "/max");
            fill_from_field(value, "/defaultRequest", "/default");
            fill_from_field(value, "/defaultRequest", "/min");
        }
        "core.v1.Namespace" => {
            value.set("/metadata/labels/kubernetes.io~1metadata.name", value.at("/metadata/name").clone());
        }
        "core.v1.Pod" => pod(value),
        "core.v1.PodSpec" => {
            // Each stands in for the other, so removing only the newer one changes nothing.
            value.fill("/serviceAccountName", value["serviceAccount"].clone());
            value.set("/serviceAccount", value["serviceAccountName"].clone());
        }
        "core.v1.ReplicationController" => {
            let labels = value.at("/spec/template/metadata/labels").clone();
            value.fill("/spec/selector", labels.clone());
            value.fill("/metadata/labels", labels);
        }
        "core.v1.Secret" => secret(value),
        "core.v1.ServicePort" => value.fill("/targetPort", value["port"].clone()),
        "core.v1.ServiceSpec" => service(value),
        "core.v1.Volume" if value.as_object().is_some_and(|volume| volume.len() == 1) => {
            value.fill("/emptyDir", serde_json::Map::new());
        }
        "networking.v1.NetworkPolicySpec" => {
            let types: &[&str] =
                if value["egress"].is_null() { &["Ingress"] } else { &["Ingress", "Egress"] };
            value.fill("/policyTypes", types);
        }
        "rbac.v1.Subject" if value["kind"] == "User" || value["kind"] == "Group" => {
            value.fill("/apiGroup", "rbac.authorization.k8s.io");
        }
        "resource.v1.DeviceSubRequest" | "resource.v1.ExactDeviceRequest"
            if value["allocationMode"] == "ExactCount" =>
        {
            value.fill("/count", 1);
        }
        _ => {}
    }
}

/// Gives the map at `pointer` each field of `json` that it lacks.
fn fill_from_json(value: &mut Value, pointer: &str, json: &str) {
    fill_from(value, pointer, serde_json::from_str(json).unwrap_or_default());
}

/// Gives the map at `pointer` each field of the map at `source` that it lacks.
fn fill_from_field(value: &mut Value, pointer: &str, source: &str) {
    fill_from(value, pointer, value.at(source).clone());
}

fn fill_from(value: &mut Value, pointer: &str, defaults: Value) {
    let Value::Object(defaults) = defaults else { return };
    value.fill(pointer, serde_json::Map::new());
    let Some(Value::Object(map)) = value.pointer_mut(pointer) else { return };
    for (key, default) in defaults {
        let field = map.entry(&key).or_insert(Value::Null);
        if field.is_null() || (is_zero(field) && ZERO_MEANS_UNSET.contains(&key.as_str())) {
            *field = default;
        }
    }
}

/// Fields that are written even when zero, and whose zero asks for the default.
const ZERO_MEANS_UNSET: &[&str] =
    &["apiGroup", "handSize", "matchingPrecedence", "queueLengthLimit", "queues", "status"];

fn rolling_update(strategy: &mut Value, defaults: &str) {
    if strategy["type"] == "RollingUpdate" {
        fill_from_json(strategy, "/rollingUpdate", defaults);
    }
}

fn crd_names(names: &mut Value) {
    let kind = names["kind"].as_str().unwrap_or_default().to_owned();
    names.fill("/singular", kind.to_lowercase());
    names.fill("/listKind", format!("{kind}List"));
}

fn stateful_set(spec: &mut Value) {
    let strategy = &spec["updateStrategy"];
    // A strategy that is named and has no `rollingUpdate` is left without one.
    if strategy["type"].is_null()
        || (strategy["type"] == "RollingUpdate" && !strategy["rollingUpdate"].is_null())
    {
        spec.set("/updateStrategy/type", "RollingUpdate");
        spec.fill("/updateStrategy/rollingUpdate/partition", 0);
    }
    fill_from_json(
        spec,
        "/persistentVolumeClaimRetentionPolicy",
        r#"{"whenDeleted":"Retain","whenScaled":"Retain"}"#,
    );
    for claim in spec.items_mut("/volumeClaimTemplates") {
        claim.set("/apiVersion", "v1");
        claim.set("/kind", "PersistentVolumeClaim");
    }
}

/// A CronJob's template gets none of these.
fn job(job: &mut Value) {
    if job.at("/spec/parallelism").is_null() {
        job.fill("/spec/completions", 1);
    }
    let has_index_limit = !job.at("/spec/backoffLimitPerIndex").is_null();
    job.fill("/spec/backoffLimit", if has_index_limit { i32::MAX } else { 6 });
    let has_failure_policy = !job.at("/spec/podFailurePolicy").is_null();
    job.fill("/spec/podReplacementPolicy", if has_failure_policy { "Failed" } else { "TerminatingOrFailed" });
    let constants =
        r#"{"completionMode":"NonIndexed","manualSelector":false,"parallelism":1,"suspend":false}"#;
    fill_from_json(job, "/spec", constants);
    job.fill("/metadata/labels", job.at("/spec/template/metadata/labels").clone());
}

/// A pod template gets none of these.
fn pod(pod: &mut Value) {
    pod.fill("/spec/enableServiceLinks", true);
    let uses_host_network = pod.at("/spec/hostNetwork") == true;
    for list in ["/spec/containers", "/spec/initContainers"] {
        for container in pod.items_mut(list) {
            fill_from_field(container, "/resources/requests", "/resources/limits");
            for port in container.items_mut("/ports").iter_mut().filter(|_| uses_host_network) {
                port.fill("/hostPort", port["containerPort"].clone());
            }
        }
    }
}

fn pull_policy(image: &str) -> &'static str {
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    let tag = name.rsplit('/').next().and_then(|last| last.split_once(':')).map(|(_, tag)| tag);
    let repository = tag.map_or(name, |tag| &name[..name.len() - tag.len() - 1]);
    // A reference that does not parse has no tag at all, and only a registry may have capitals.
    let path = repository.split_once('/').map_or(repository, |(_, path)| path);
    let parses =
        !path.is_empty() && path.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '.' | '_' | '-' | '/'));
    if parses && tag.map_or(digest.is_empty(), |tag| tag == "latest") { "Always" } else { "IfNotPresent" }
}

fn secret(secret: &mut Value) {
    let Value::Object(plain) = secret.remove("/stringData") else { return };
    secret.fill("/data", serde_json::Map::new());
    let Some(Value::Object(data)) = secret.get_mut("data") else { return };
    for (key, value) in plain {
        let encoded = value.as_str().map(|text| BASE64_STANDARD.encode(text));
        data.insert(key, encoded.map_or(value, Value::from));
    }
}

fn service(spec: &mut Value) {
    if spec["sessionAffinity"] == "ClientIP" {
        spec.fill("/sessionAffinityConfig/clientIP/timeoutSeconds", 10_800);
    } else {
        spec.remove("/sessionAffinityConfig");
    }
    if super::service::is_external(spec) {
        spec.fill("/externalTrafficPolicy", "Cluster");
    }
    if spec["type"] == "LoadBalancer" {
        spec.fill("/allocateLoadBalancerNodePorts", true);
    }
    if spec["type"] == "ExternalName" {
        spec.remove("/internalTrafficPolicy");
    } else {
        spec.fill("/internalTrafficPolicy", "Cluster");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_are_sorted_json_for_structs_that_exist() {
        assert!(CONSTANTS.is_sorted_by_key(|(name, _)| name));
        let table = include_str!("../schema/built_in.tsv");
        for (name, json) in CONSTANTS {
            assert!(table.lines().any(|row| row.split('\t').next() == Some(name)), "{name}");
            assert!(serde_json::from_str::<Value>(json).unwrap().is_object(), "{name}");
        }
    }

    #[test]
    fn only_latest_is_always_pulled() {
        for image in ["app", "app:latest", "registry:5000/shop/app", "app:latest@sha256:0a"] {
            assert_eq!(pull_policy(image), "Always", "{image}");
        }
        for image in ["", "app:1", "registry:5000/app:1", "app@sha256:0a", "IMAGE"] {
            assert_eq!(pull_policy(image), "IfNotPresent", "{image}");
        }
    }
}
