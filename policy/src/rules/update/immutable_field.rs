use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "update/immutable-field",
    severity: Severity::Error,
    summary: "An immutable field changes",
    why: "The API server refuses the whole update. Examples are a StatefulSet's claim templates and \
          service name, a binding's `roleRef`, a Secret's `type`, and most of a StorageClass.",
    bad: "
# The live StatefulSet has serviceName: db.
serviceName: db-headless
",
    good: "
serviceName: db
",
    subjects: &[],
    check,
};

const RECREATE: &str = "restore the live value, or delete and recreate the object";
const NEW_CLASS: &str =
    "create a class with a new name, and move its users to that; or delete and recreate this one";
const ORPHAN: &str = "restore the live value; or delete the StatefulSet with `--cascade=orphan` and apply again, which \
     keeps its pods and claims";
const RESIZE: &str = "to grow volumes, edit each claim first; delete the StatefulSet with `--cascade=orphan` and apply \
     again, which keeps its pods and claims";
const REBIND: &str =
    "create a binding with a new name and then delete this one, or use `kubectl auth reconcile`";
const NEW_CRD: &str = "restore the live value; deleting the CRD would delete all its objects";

/// Group, kind, fields, and what to do instead.
const FROZEN: &[(&str, &str, &[&str], &str)] = &[
    ("", "Secret", &["/type"], RECREATE),
    ("apiextensions.k8s.io", "CustomResourceDefinition", &["/spec/group", "/spec/names/plural"], NEW_CRD),
    ("apiextensions.k8s.io", "CustomResourceDefinition", &["/spec/names/kind", "/spec/scope"], NEW_CRD),
    ("apps", "ControllerRevision", &["/data"], RECREATE),
    ("apps", "StatefulSet", &["/spec/podManagementPolicy", "/spec/serviceName"], ORPHAN),
    ("apps", "StatefulSet", &["/spec/volumeClaimTemplates"], RESIZE),
    ("discovery.k8s.io", "EndpointSlice", &["/addressType"], RECREATE),
    ("networking.k8s.io", "IPAddress", &["/spec/parentRef"], RECREATE),
    ("networking.k8s.io", "IngressClass", &["/spec/controller"], NEW_CLASS),
    ("node.k8s.io", "RuntimeClass", &["/handler"], NEW_CLASS),
    ("rbac.authorization.k8s.io", "ClusterRoleBinding", &["/roleRef"], REBIND),
    ("rbac.authorization.k8s.io", "RoleBinding", &["/roleRef"], REBIND),
    ("resource.k8s.io", "ResourceClaim", &["/spec"], RECREATE),
    ("resource.k8s.io", "ResourceClaimTemplate", &["/spec"], RECREATE),
    ("resource.k8s.io", "ResourceSlice", &["/spec/driver", "/spec/nodeName", "/spec/pool/name"], RECREATE),
    ("scheduling.k8s.io", "PriorityClass", &["/preemptionPolicy", "/value"], NEW_CLASS),
    ("storage.k8s.io", "CSIDriver", &["/spec/attachRequired", "/spec/volumeLifecycleModes"], RECREATE),
    ("storage.k8s.io", "CSIStorageCapacity", &["/nodeTopology", "/storageClassName"], RECREATE),
    ("storage.k8s.io", "StorageClass", &["/parameters", "/provisioner"], NEW_CLASS),
    ("storage.k8s.io", "StorageClass", &["/reclaimPolicy", "/volumeBindingMode"], NEW_CLASS),
    ("storage.k8s.io", "VolumeAttachment", &["/spec"], RECREATE),
    ("storage.k8s.io", "VolumeAttributesClass", &["/driverName", "/parameters"], NEW_CLASS),
];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    let kind = subject.kind();
    for (.., fields, help) in FROZEN.iter().filter(|(group, name, ..)| kind == Kind::new(group, name)) {
        for field in *fields {
            update.forbid_change(cx, field, help);
        }
    }

    match (kind.group, kind.name) {
        ("", "Node") => {
            for field in ["/spec/podCIDR", "/spec/podCIDRs", "/spec/providerID"] {
                if !update.old(field).is_null() {
                    update.forbid_change(cx, field, RECREATE);
                }
            }
        }
        ("", "ResourceQuota") => {
            let as_set = |scopes: &mut Value| {
                let names = scopes.items().iter().filter_map(Value::as_str).into_set();
                *scopes = names.into_iter().collect();
            };
            update.forbid_other_changes(cx, "/spec/scopes", &as_set, "`spec.scopes` cannot change", RECREATE);
        }
        ("storage.k8s.io", "StorageClass") => update.forbid_empty_map(cx, "/parameters"),
        // A range of the other family may be added.
        ("networking.k8s.io", "ServiceCIDR")
            if !update.next("/spec/cidrs").items().starts_with(update.old("/spec/cidrs").items()) =>
        {
            update.forbid_change(cx, "/spec/cidrs", RECREATE);
        }
        _ => {}
    }
}
