//! Where a pod may run.

use crate::model::Node;
use crate::server::objections::{POSITIVE, is_set};
use crate::server::{Objections, Syntax, selector};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub(super) fn check_affinity<'a>(affinity: Node<'a>, found: &mut Objections<'a>) {
    for (_, terms) in affinity.fields() {
        terms.get(PREFERRED).items().for_each(|preference| found.range(preference.get("weight"), 1..=100));
    }
    let nodes = affinity.get("nodeAffinity");
    if nodes.get(REQUIRED).is_map() {
        found.require(nodes.get(REQUIRED), "nodeSelectorTerms");
    }
    let preferred = nodes.get(PREFERRED).items().map(|preference| preference.get("preference"));
    for term in nodes.get(REQUIRED).get("nodeSelectorTerms").items().chain(preferred) {
        term.get("matchExpressions").items().for_each(|item| selector::check_requirement(item, found));
    }
    for pods in [affinity.get("podAffinity"), affinity.get("podAntiAffinity")] {
        let preferred = pods.get(PREFERRED).items().map(|preference| preference.get("podAffinityTerm"));
        for term in pods.get(REQUIRED).items().chain(preferred) {
            selector::check(term.get("labelSelector"), found);
            selector::check(term.get("namespaceSelector"), found);
            found.syntax(term.get("topologyKey"), Syntax::LabelKey);
            check_label_keys(term, found);
        }
    }
}

pub(super) fn check_toleration<'a>(toleration: Node<'a>, found: &mut Objections<'a>) {
    let (key, operator) = (toleration.get("key"), toleration.get("operator"));
    found.syntax(key, Syntax::LabelKey);
    // The last two came in Kubernetes 1.35.
    found.choice(operator, &["Equal", "Exists", "Lt", "Gt"]);
    if operator.str() == Some("Exists") {
        found.forbid(toleration.get("value"), "with `operator: Exists`");
    } else if !is_set(key) {
        found.add(
            operator,
            "a toleration with no `key` needs `operator: Exists`",
            "add a key, or that operator",
        );
    } else {
        found.syntax(toleration.get("value"), Syntax::LabelValue);
    }
    if toleration.get("effect").str() != Some("NoExecute") {
        found.forbid(toleration.get("tolerationSeconds"), "without `effect: NoExecute`");
    }
}

pub(super) fn check_spread<'a>(constraint: Node<'a>, found: &mut Objections<'a>) {
    found.range(constraint.get("maxSkew"), POSITIVE);
    found.range(constraint.get("minDomains"), POSITIVE);
    if constraint.get("whenUnsatisfiable").str() == Some("ScheduleAnyway") {
        found.forbid(constraint.get("minDomains"), "with `ScheduleAnyway`");
    }
    selector::check(constraint.get("labelSelector"), found);
    check_label_keys(constraint, found);
}

fn check_label_keys<'a>(term: Node<'a>, found: &mut Objections<'a>) {
    if !term.get("labelSelector").exists() {
        found.forbid(term.get("matchLabelKeys"), "without `labelSelector`");
    }
}
