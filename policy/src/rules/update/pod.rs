use std::collections::BTreeSet;

use super::prelude::*;
use crate::apply::json::{is_empty, keys_of_either};
use crate::model::escape_key;

pub(super) const RULE: Rule = Rule {
    id: "update/pod",
    severity: Severity::Error,
    summary: "An immutable field of a Pod changes",
    why: "An update may change a Pod's images, shorten its deadline, add tolerations and remove scheduling \
          gates. While a gate remains, it may also narrow the choice of nodes. The rest of the spec is \
          immutable. Resources change through the `resize` subresource.",
    bad: "
# The live Pod has LEVEL=info.
kind: Pod
spec: {containers: [{name: app, env: [{name: LEVEL, value: debug}]}]}
",
    good: "
kind: Deployment
spec: {template: {spec: {containers: [{name: app, env: [{name: LEVEL, value: debug}]}]}}}
",
    subjects: &[Kind::POD],
    check,
};

const NEW_POD: &str = "delete and recreate the Pod; or run it from a workload that replaces its pods";
const DEADLINE: &str = "/spec/activeDeadlineSeconds";
const GATES: &str = "/spec/schedulingGates";
const TOLERATIONS: &str = "/spec/tolerations";
const NODE_SELECTOR: &str = "/spec/nodeSelector";
const NODE_TERMS: &str =
    "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    let is_gated = !update.old(GATES).is_null();
    let blank = |spec: &mut Value| {
        for list in ["/containers", "/initContainers"] {
            for container in spec.items_mut(list) {
                container.remove("/image");
            }
        }
        for field in ["/activeDeadlineSeconds", "/schedulingGates", "/tolerations"] {
            spec.remove(field);
        }
        if is_gated {
            spec.remove("/nodeSelector");
            remove_node_affinity(spec, "/affinity");
        }
    };
    let problem = "a Pod can change only its images, deadline, tolerations and scheduling gates";
    update.forbid_other_changes(cx, "/spec", &blank, problem, NEW_POD);

    let mut require = |field: &str, is_allowed: fn(&Value, &Value) -> bool, problem: &str| {
        if !is_allowed(update.old(field), update.next(field)) {
            update.refuse(cx, update.locate(field), problem, NEW_POD);
        }
    };
    require(DEADLINE, is_no_later, "`spec.activeDeadlineSeconds` can only be lowered");
    require(
        TOLERATIONS,
        keeps_tolerations,
        "a Pod's tolerations can be added to, but not changed or removed",
    );
    require(
        GATES,
        |old, new| set_of(new.items()).is_subset(&set_of(old.items())),
        "a Pod cannot gain a scheduling gate",
    );
    if is_gated {
        require(NODE_SELECTOR, keeps_entries, "a gated Pod's `nodeSelector` can only be added to");
        require(
            NODE_TERMS,
            only_narrows,
            "a gated Pod's node affinity can only gain requirements in its terms",
        );
    }

    let annotations = "/metadata/annotations";
    for key in keys_of_either(update.old(annotations), update.next(annotations)) {
        if key == "kubernetes.io/config.mirror"
            || key.starts_with("container.apparmor.security.beta.kubernetes.io/")
        {
            update.forbid_change(cx, &format!("{annotations}/{}", escape_key(key)), NEW_POD);
        }
    }
}

/// Takes `nodeAffinity` out of the affinity at `pointer`, and that too if nothing else is in it.
pub(super) fn remove_node_affinity(value: &mut Value, pointer: &str) {
    value.remove(&format!("{pointer}/nodeAffinity"));
    if is_empty(value.at(pointer)) {
        value.remove(pointer);
    }
}

fn is_no_later(old: &Value, new: &Value) -> bool {
    old.as_i64().is_none_or(|old| new.as_i64().is_some_and(|new| new <= old))
}

fn keeps_tolerations(old: &Value, new: &Value) -> bool {
    let [old, new] = [old, new].map(|tolerations| {
        let mut tolerations = tolerations.items().to_vec();
        for toleration in &mut tolerations {
            toleration.remove("/tolerationSeconds");
        }
        set_of(&tolerations)
    });
    old.is_subset(&new)
}

fn keeps_entries(old: &Value, new: &Value) -> bool {
    old.as_object().is_none_or(|old| old.iter().all(|(key, value)| new[key] == *value))
}

fn only_narrows(old: &Value, new: &Value) -> bool {
    let (old, new) = (old.items(), new.items());
    let narrows = |(old, new): (&Value, &Value)| {
        let extends = |list: &str| new[list].items().starts_with(old[list].items());
        // An empty term matches no node, so any requirement would widen it.
        is_empty(old) == is_empty(new) && extends("matchExpressions") && extends("matchFields")
    };
    old.is_empty() || (old.len() == new.len() && old.iter().zip(new).all(narrows))
}

fn set_of(items: &[Value]) -> BTreeSet<String> {
    items.iter().map(Value::to_string).into_set()
}
