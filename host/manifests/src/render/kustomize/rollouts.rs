//! Stand-ins for the two remote files that Argo Rollouts' kustomize page tells users to load.
//!
//! They have what upstream's files have and no more. A reference that those leave stranded must be
//! stranded here too.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::repository::{File, Url};

const POD: &str = "spec/template/spec";
const CANARY: &str = "spec/strategy/canary";

/// Where each kind has a pod spec.
const POD_SPECS: [(&str, &str); 3] = [
    ("Rollout", POD),
    ("Experiment", "spec/templates/template/spec"),
    ("AnalysisTemplate", "spec/metrics/provider/job/spec/template/spec"),
];

/// The fields of a pod spec that name an object of each kind. `*` is both lists of containers.
const NAMES_IN_PODS: [(&str, &[&str]); 5] = [
    (
        "ConfigMap",
        &[
            "volumes/configMap/name",
            "volumes/projected/sources/configMap/name",
            "*/env/valueFrom/configMapKeyRef/name",
            "*/envFrom/configMapRef/name",
        ],
    ),
    (
        "Secret",
        &[
            "volumes/secret/secretName",
            "volumes/projected/sources/secret/name",
            "*/env/valueFrom/secretKeyRef/name",
            "*/envFrom/secretRef/name",
            "imagePullSecrets/name",
        ],
    ),
    ("ServiceAccount", &["serviceAccountName"]),
    ("PersistentVolumeClaim", &["volumes/persistentVolumeClaim/claimName"]),
    ("PriorityClass", &["priorityClassName"]),
];

/// The other fields of a Rollout that name an object. `~` is the canary strategy.
const NAMES_IN_ROLLOUTS: [(&str, &[&str]); 7] = [
    (
        "Service",
        &[
            "spec/strategy/blueGreen/activeService",
            "spec/strategy/blueGreen/previewService",
            "~/canaryService",
            "~/stableService",
            "~/trafficRouting/alb/rootService",
        ],
    ),
    ("VirtualService", &["~/trafficRouting/istio/virtualService/name"]),
    ("DestinationRule", &["~/trafficRouting/istio/destinationRule/name"]),
    ("Ingress", &["~/trafficRouting/alb/ingress", "~/trafficRouting/nginx/stableIngress"]),
    ("Mapping", &["~/trafficRouting/ambassador/mappings"]),
    ("Deployment", &["spec/workloadRef/name"]),
    (
        "AnalysisTemplate",
        &[
            "spec/strategy/blueGreen/prePromotionAnalysis/templates/templateName",
            "spec/strategy/blueGreen/postPromotionAnalysis/templates/templateName",
            "~/analysis/templates/templateName",
            "~/steps/analysis/templates/templateName",
            "~/steps/experiment/analyses/templateName",
        ],
    ),
];

/// The built-in kinds that a schema of the user's takes the place of, and where their pod specs are.
const WORKLOADS: [(&str, &str, &str); 5] = [
    ("apps", "Deployment", POD),
    ("apps", "StatefulSet", POD),
    ("apps", "DaemonSet", POD),
    ("batch", "Job", POD),
    ("batch", "CronJob", "spec/jobTemplate/spec/template/spec"),
];

/// The lists of a pod spec that a patch merges, each with its key.
const POD_LISTS: [(&str, &str); 9] = [
    ("*", "name"),
    ("*/env", "name"),
    ("*/ports", "containerPort"),
    ("*/volumeMounts", "mountPath"),
    ("*/volumeDevices", "devicePath"),
    ("volumes", "name"),
    ("imagePullSecrets", "name"),
    ("hostAliases", "ip"),
    ("topologySpreadConstraints", "topologyKey"),
];

pub fn stand_in(url: &Url) -> Option<Arc<File>> {
    let address = url.to_string().to_lowercase();
    let content = match url.name().as_str() {
        _ if !address.contains("argoproj") && !address.contains("argo-rollouts") => return None,
        "rollout-transform.yaml" => configuration(false),
        "rollout-transform-kustomize-v5.yaml" => configuration(true),
        "argo_all_k8s_kustomize_schema.json" | "rollout_cr_schema.json" => schema(),
        _ => return None,
    };
    Some(File::made(content.to_string()))
}

fn in_pod(pod: &str, path: &str) -> Vec<String> {
    let mut paths =
        ["containers", "initContainers"].map(|list| format!("{pod}/{}", path.replace('*', list))).to_vec();
    paths.dedup();
    paths
}

fn configuration(has_template_labels: bool) -> Value {
    let field = |kind: &str, path: &str| json!({"kind": kind, "path": path.replace('~', CANARY)});
    let reference = |kind: &str, fields: Vec<Value>| json!({"kind": kind, "fieldSpecs": fields});
    let mut references = vec![
        reference("Rollout", vec![field("HorizontalPodAutoscaler", "spec/scaleTargetRef/name")]),
        reference("AnalysisTemplate", vec![field("Experiment", "spec/analyses/templateName")]),
        reference("Secret", vec![field("AnalysisTemplate", "spec/args/valueFrom/secretKeyRef/name")]),
    ];
    for (kind, paths) in NAMES_IN_PODS {
        for (holder, pod) in POD_SPECS {
            let paths = paths.iter().flat_map(|path| in_pod(pod, path));
            references.push(reference(kind, paths.map(|path| field(holder, &path)).collect()));
        }
    }
    for (kind, paths) in NAMES_IN_ROLLOUTS {
        references.push(reference(kind, paths.iter().map(|path| field("Rollout", path)).collect()));
    }
    let created = |path: &str| json!({"kind": "Rollout", "path": path, "create": true});
    let mut labels = vec![created("spec/selector/matchLabels"), created("spec/template/metadata/labels")];
    for affinity in ["podAffinity", "podAntiAffinity"] {
        for term in [
            "preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm",
            "requiredDuringSchedulingIgnoredDuringExecution",
        ] {
            labels.push(field(
                "Rollout",
                &format!("{POD}/affinity/{affinity}/{term}/labelSelector/matchLabels"),
            ));
        }
    }
    let mut configuration = json!({
        "nameReference": references,
        "commonLabels": labels,
        "commonAnnotations": [created("spec/template/metadata/annotations")],
        "replicas": [created("spec/replicas")],
    });
    if has_template_labels {
        configuration["templateLabels"] = json!([created("spec/template/metadata/labels")]);
    }
    configuration
}

fn schema() -> Value {
    let pod_lists = |pod: &str| {
        let lists =
            POD_LISTS.iter().flat_map(|(path, key)| in_pod(pod, path).into_iter().map(|path| (path, *key)));
        lists.collect::<Vec<_>>()
    };
    let mut rollout = pod_lists(POD);
    for analysis in ["canary/analysis", "blueGreen/prePromotionAnalysis", "blueGreen/postPromotionAnalysis"] {
        let lists = [("args", "name"), ("templates", "templateName"), ("dryRun", "metricName")];
        rollout.extend(lists.map(|(list, key)| (format!("spec/strategy/{analysis}/{list}"), key)));
    }
    let analysis = || vec![("spec/metrics".to_owned(), "name"), ("spec/args".to_owned(), "name")];
    let argo =
        [("Rollout", rollout), ("AnalysisTemplate", analysis()), ("ClusterAnalysisTemplate", analysis())];
    let kinds = argo.into_iter().map(|(kind, lists)| (("argoproj.io", "v1alpha1", kind), lists));
    let kinds = kinds.chain(WORKLOADS.map(|(group, kind, pod)| ((group, "v1", kind), pod_lists(pod))));
    let kinds = kinds.chain([(("", "v1", "Service"), vec![("spec/ports".to_owned(), "port")])]);
    let definitions: Map<_, _> =
        kinds.map(|(kind, lists)| (kind.2.to_owned(), definition(kind, &lists))).collect();
    json!({"definitions": definitions})
}

/// `lists` has each list before those inside it.
fn definition((group, version, kind): (&str, &str, &str), lists: &[(String, &str)]) -> Value {
    let mut root =
        json!({"x-kubernetes-group-version-kind": [{"group": group, "version": version, "kind": kind}]});
    for (path, key) in lists {
        let list = path.split('/').fold(&mut root, |schema, part| {
            let map = if schema["type"] == "array" { &mut schema["items"] } else { schema };
            map["type"] = "object".into();
            &mut map["properties"][part]
        });
        *list = json!({
            "type": "array",
            "items": {"type": "object"},
            "x-kubernetes-patch-merge-key": key,
            "x-kubernetes-patch-strategy": "merge",
        });
    }
    root
}
