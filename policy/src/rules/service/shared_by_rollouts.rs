use crate::model::rollout::{POD_HASH_LABEL, REJECTED};
use crate::model::selector::unmatched_labels;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "service/shared-by-rollouts",
    severity: Severity::Error,
    summary: "Two Rollouts manage one Service",
    why: "A Service can hold the pod hash of only one Rollout. The first to be reconciled claims it with \
          an annotation. The other is marked `InvalidSpec`.",
    bad: "
# The Rollout cart has previewService: preview too.
previewService: preview
",
    good: "
previewService: checkout-preview
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const CLAIM: &str = "argo-rollouts.argoproj.io/managed-by-rollouts";
const HELP: &str = "give each Rollout its own Service";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let mut others = cx.related(Kind::ROLLOUT);
    others.retain(|other| other.name() != subject.name());
    for field in Rollout(subject).managed_services() {
        let service = cx.named_by(Kind::SERVICE, field);
        let rival =
            others.iter().filter(|other| are_neighbours(subject, **other, service, cx)).find_map(|other| {
                Rollout(*other).managed_services().find(|theirs| theirs.text() == field.text())
            });
        if let Some(theirs) = rival {
            let other = theirs.object();
            let message = format!(
                "{other} also manages Service `{field}`, so whichever comes second is rejected as `InvalidSpec`"
            );
            cx.report(field, message, HELP).related(theirs, "the same Service");
        } else if let Some(claim) = service.map(|service| service.annotation(CLAIM))
            && claim.text().is_some_and(|owner| owner != subject.name())
        {
            let help = format!("{HELP}; if `{claim}` is gone, remove the annotation");
            cx.report(field, format!("Rollout `{claim}` has claimed Service `{field}`, {REJECTED}"), help)
                .related(claim, "the claim");
        }
    }
}

/// Whether two Rollouts are in one namespace. If neither says, a Service that selects the pods of
/// both shows that they are.
fn are_neighbours<'a>(
    one: Object<'a>,
    other: Object<'a>,
    service: Option<Object<'a>>,
    cx: &Context<'a>,
) -> bool {
    if one.namespace().0.is_some() || other.namespace().0.is_some() {
        return one.namespace().0 == other.namespace().0;
    }
    let selects = |rollout| {
        service.zip(cx.pod_template(Rollout(rollout))).is_some_and(|(service, template)| {
            unmatched_labels(service.at("spec.selector"), template.at("metadata.labels"))
                .all(|label| label.key() == Some(POD_HASH_LABEL))
        })
    };
    selects(one) && selects(other)
}
