//! What the API server does to an updated object in the light of the old one.

use serde_json::Value;

use super::json::Edit;
use super::service;

const TEMPLATE_GENERATION: &str = "/metadata/annotations/deprecated.daemonset.template.generation";

/// Completes `new`, a value of the Go struct `name`.
pub(super) fn complete(name: &str, old: &Value, new: &mut Value) {
    match name {
        "apps.v1.DaemonSet" => {
            let generation = old.at(TEMPLATE_GENERATION).as_str().and_then(|text| text.parse::<i64>().ok());
            let step = i64::from(old.at("/spec/template") != new.at("/spec/template"));
            new.set(TEMPLATE_GENERATION, generation.map(|number| number.saturating_add(step).to_string()));
        }
        "apps.v1.StatefulSet" => {
            // Where its feature gate is on, this has a default. Where it is off, it is dropped.
            let rolling = "/spec/updateStrategy/rollingUpdate";
            let limit = format!("{rolling}/maxUnavailable");
            if !old.at(rolling).is_null() && old.at(&limit).is_null() {
                new.remove(&limit);
            } else if !old.at(&limit).is_null() && !new.at(rolling).is_null() {
                new.fill(&limit, 1);
            }
        }
        "certificates.v1.CertificateSigningRequest" => new.set("/spec", old["spec"].clone()),
        "core.v1.Namespace" => new.set("/spec/finalizers", old.at("/spec/finalizers").clone()),
        "core.v1.PersistentVolumeClaim" => {
            // Each of the two is a copy of the other.
            if new.at("/spec/dataSourceRef/namespace").is_null() {
                new.fill("/spec/dataSource", new.at("/spec/dataSourceRef").clone());
            }
            new.fill("/spec/dataSourceRef", new.at("/spec/dataSource").clone());
        }
        "core.v1.Pod" => admit_pod(old, new),
        "core.v1.Service" => {
            if let Some(spec) = new.get_mut("spec") {
                service::update(&old["spec"], spec);
            }
        }
        "core.v1.ServiceAccount" => {
            for secret in new.items_mut("/secrets").iter_mut().filter_map(Value::as_object_mut) {
                secret.retain(|key, _| key == "name");
            }
        }
        _ => {}
    }
}

/// The admission plugins that are on by default put back what they added when the Pod was made.
fn admit_pod(old: &Value, new: &mut Value) {
    for field in ["/spec/priority", "/spec/preemptionPolicy"] {
        new.fill(field, old.at(field).clone());
    }
    let mut tolerations = new.at("/spec/tolerations").items().to_vec();
    for taint in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
        let tolerates = |toleration: &&Value| {
            let matches =
                |field: &str, wanted: &str| toleration[field].is_null() || toleration[field] == wanted;
            matches("key", taint) && matches("effect", "NoExecute")
        };
        if !tolerations.iter().any(|toleration| tolerates(&toleration))
            && old.at("/spec/tolerations").items().iter().any(|toleration| tolerates(&toleration))
        {
            tolerations.push(serde_json::json!({"key": taint, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}));
        }
    }
    if !tolerations.is_empty() {
        new.set("/spec/tolerations", tolerations);
    }
}
