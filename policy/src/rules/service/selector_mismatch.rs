use crate::model::rollout::{POD_HASH_LABEL, REJECTED};
use crate::model::selector::unmatched_labels;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "service/selector-mismatch",
    severity: Severity::Error,
    summary: "A managed Service selects on a label that the pod template lacks",
    why: "Since 1.2, Argo Rollouts compares the selector with the pod template, and marks the Rollout \
          `InvalidSpec` if they differ.\n\n\
          Labels from `stableMetadata` and similar fields do not count. You do not need them in the \
          selector: Argo Rollouts narrows each Service to one revision itself.",
    bad: "
kind: Service
spec:
  selector: {app: checkout, role: stable}
",
    good: "
kind: Service
spec:
  selector: {app: checkout}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let rollout = Rollout(subject);
    let Some(labels) = cx.pod_template(rollout).map(|template| template.at("metadata.labels")) else {
        return;
    };
    for field in rollout.managed_services() {
        let Some(service) = cx.named_by(Kind::SERVICE, field) else { continue };
        for wanted in unmatched_labels(service.at("spec.selector"), labels) {
            let Some(key) = wanted.key().filter(|key| *key != POD_HASH_LABEL) else { continue };
            let role_label = rollout
                .role_labels()
                .filter_map(|map| map.find(key))
                .find(|label| label.str() == wanted.str());
            let (effect, severity) = match role_label {
                _ if cx.argo_has(Behaviour::ValidatesServiceSelector) => (REJECTED, Severity::Error),
                Some(_) => continue,
                None => ("so it has no endpoints unless something else adds the label", Severity::Warning),
            };
            let help = match role_label {
                Some(_) => format!(
                    "remove `{key}` from the Service's selector; Argo Rollouts selects the revision \
                     itself"
                ),
                None => "make the Service's selector match the pod template's labels".to_owned(),
            };
            let message =
                format!("{service} selects `{key}: {wanted}`, which the pod template lacks, {effect}");
            let report = cx.report(field, message, help).severity(severity).related(wanted, "selected here");
            match role_label {
                Some(label) => report.related(label, "added to the pods later, which does not count"),
                None => report.related(labels, "the labels of the pod template"),
            };
        }
    }
}
