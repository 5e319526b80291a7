use crate::rules::prelude::*;
use crate::rules::{conformance, newer};
use crate::schema::argo::{self, Field};
use crate::schema::validator::Problem;

pub(super) const RULE: Rule = Rule {
    id: "rollout/field-too-new",
    severity: Severity::Error,
    summary: "A field is newer than your Argo Rollouts",
    why: "The CRD of your version lacks the field, so it is refused or silently dropped. A step that loses \
          its only field makes the Rollout invalid.\n\n\
          Set your version with `--argo-version`. Without it, a field that is newer than the default \
          version is a note. Live objects and admission requests are skipped, because their API server has \
          accepted every field.",
    bad: "
# With --argo-version 1.6
workloadRef:
  name: checkout
  scaleDown: onsuccess
",
    good: "
workloadRef:
  name: checkout
",
    subjects: argo::KINDS,
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    let Some(version) = cx.settings.argo.filter(|_| !cx.is_accepted()) else { return };
    for fault in conformance::faults(cx).iter() {
        match fault.problem {
            Problem::Recent(&Field { since: Some(since), .. }) if version >= since => {}
            Problem::Recent(&Field { name, since: Some(since), .. }) if cx.may_be_as_new_as(since) => {
                let (message, help) = newer::needs(&format!("`{name}`"), since);
                cx.report(fault.at, message, help).severity(Severity::Note);
            }
            Problem::Recent(&Field { name, since: Some(since), .. }) => {
                cx.report(
                    fault.at,
                    format!(
                        "Argo Rollouts {version} does not have `{name}`, so it is refused or silently dropped"
                    ),
                    format!(
                        "remove it; or upgrade to Argo Rollouts {since}, and set `--argo-version` to \
                         match"
                    ),
                );
            }
            _ => {}
        }
    }
}
