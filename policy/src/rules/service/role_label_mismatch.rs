use crate::model::generated::PodLabels;
use crate::model::selecting;
use crate::model::selector::{selects, service_selects, unmatched_labels};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "service/role-label-mismatch",
    severity: Severity::Error,
    summary: "Canary or preview metadata removes a label that a Service selects on",
    why: "`canaryMetadata` and `previewMetadata` overwrite the template's label. On promotion, Argo \
          Rollouts deletes that label, unless `stableMetadata` or `activeMetadata` sets it. It does not \
          restore the template's value. A Service that selects on the label has no pods.\n\n\
          For a PodDisruptionBudget or a policy it is a warning.",
    bad: "
# The pod template and the stable Service have track: stable.
canaryMetadata: {labels: {track: canary}}
",
    good: "
canaryMetadata: {labels: {track: canary}}
stableMetadata: {labels: {track: stable}}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let rollout = Rollout(subject);
    let Some(template) = rollout.role_labels().next().and_then(|_| cx.pod_template(rollout)) else { return };
    let written = template.at("metadata.labels");
    let (new, promoted) =
        (PodLabels::before_promotion(rollout, template), PodLabels::after_promotion(rollout, template));
    // `rollout/role-label-in-selector` has the worse fault.
    let cause = |key: &str| {
        let is_own = subject.at("spec.selector.matchLabels").find(key).is_some();
        rollout.labels_of_stable().find(key).or(rollout.labels_of_new().find(key)).filter(|_| !is_own)
    };
    let beside = |kind, cx: &Context<'a>| {
        cx.related(kind).into_iter().filter(|object| object.namespace().may_be(subject.namespace()))
    };

    for service in beside(Kind::SERVICE, cx).filter(|service| service_selects(*service, written)) {
        let is_preview = rollout.previews_with(service.name());
        let (labels, when) =
            if is_preview { (&new, "during a release") } else { (&promoted, "after a promotion") };
        for wanted in unmatched_labels(service.at("spec.selector"), labels) {
            let key = wanted.key().unwrap_or_default();
            let Some(label) = cause(key) else { continue };
            let message =
                format!("{when} the pods will not have `{key}: {wanted}`, so {service} will select none");
            cx.report(label, message, help(rollout, key, is_preview)).related(wanted, "selected here");
        }
    }
    for kind in selecting::KINDS {
        let selectors = beside(kind.resource.kind, cx).filter_map(|object| kind.selector(object));
        for selector in
            selectors.filter(|selector| selects(*selector, written) && !selects(*selector, &promoted))
        {
            let mut keys = unmatched_labels(selector.get("matchLabels"), &promoted).filter_map(Node::key);
            let Some((key, label)) = keys.find_map(|key| Some((key, cause(key)?))) else { continue };
            let message = format!(
                "after a promotion {} will not select the pods, so {}",
                selector.object(),
                kind.if_missed
            );
            cx.report(label, message, help(rollout, key, false))
                .related(selector, "selected here")
                .severity(Severity::Warning);
        }
    }
}

fn help(rollout: Rollout, key: &str, is_preview: bool) -> String {
    let stable = if rollout.blue_green().is_some() { "activeMetadata" } else { "stableMetadata" };
    if is_preview {
        format!("remove `{key}` from the selector")
    } else {
        format!("set `{key}` to the template's value in `{stable}`; or remove it from the selector")
    }
}
