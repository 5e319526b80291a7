use crate::routers::ambassador::{self, AMBASSADOR};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "ambassador/canary-name-taken",
    severity: Severity::Error,
    summary: "One of your Mappings has the name of the Rollout's canary Mapping",
    why: "Argo Rollouts treats any Mapping named `<mapping>-canary` as its own. It sets the weight of that \
          Mapping, and deletes it whenever the canary weight is 0.",
    bad: "
# The Rollout lists the Mapping checkout.
kind: Mapping
metadata: {name: checkout-canary}
spec: {prefix: /preview, service: checkout-canary}
",
    good: "
kind: Mapping
metadata: {name: checkout-preview}
spec: {prefix: /preview, service: checkout-canary}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|_| cx.settings.argo.is_some()) else { return };
    for stable in AMBASSADOR.in_use(canary).iter().flat_map(|router| router.objects()) {
        let taken = cx.find(stable.kind, stable.namespace, &ambassador::canary_mapping_name(stable.name));
        // In a cluster nothing marks the controller's own copy.
        if let Some(other) = taken.filter(|other| !other.is_live()) {
            cx.report(
                stable.field,
                format!(
                    "{other} has the name of this Mapping's canary copy, so Argo Rollouts will delete it"
                ),
                "rename or remove that Mapping; the controller creates its own",
            )
            .related(other.at("metadata.name"), "your own Mapping");
        }
    }
}
