use super::JOB;
use super::prelude::*;
use crate::schema::Schema;

pub(super) const RULE: Rule = Rule {
    id: "update/immutable-selector",
    severity: Severity::Error,
    summary: "A workload's selector changes",
    why: "A workload's selector is immutable. A pipeline that adds a label such as `version: stable` to it \
          fails at promotion, after the canary has passed.\n\n\
          The API server compares the text. So moving a label from `matchLabels` to `matchExpressions` is \
          a change too. The rule applies to Rollouts since Argo Rollouts 1.9.",
    bad: "
# The live selector is {app: checkout}.
selector:
  matchLabels: {app: checkout, version: stable}
",
    good: "
selector:
  matchLabels: {app: checkout}
template:
  metadata:
    labels: {app: checkout, version: stable}
",
    subjects: &[
        Kind::DAEMON_SET,
        Kind::DEPLOYMENT,
        JOB,
        Kind::REPLICA_SET,
        Kind::ROLLOUT,
        Kind::STATEFUL_SET,
    ],
    check,
};

pub(super) const SELECTOR: &str = "/spec/selector";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    if subject.is(Kind::ROLLOUT) && !is_frozen_in_rollout(&update, cx) {
        return;
    }
    update.forbid_change(
        cx,
        SELECTOR,
        "keep the selector, and put new labels only on the pod template; or delete the object with \
         `--cascade=orphan` and apply again, which adopts the matching pods",
    );
}

/// The rule is the CRD's, and like any transition rule it runs only if both versions have the field.
fn is_frozen_in_rollout(update: &Update, cx: &Context) -> bool {
    let schema = update.place(SELECTOR).schema;
    let is_installed = matches!(schema, Schema::Custom(_)) || cx.argo_has(Behaviour::FrozenSelector);
    let in_both = !update.old(SELECTOR).is_null() && !update.next(SELECTOR).is_null();
    is_installed && in_both && !schema.transition_rules().is_empty()
}
