use super::shapes::for_each_struct;
use crate::rules::newer;
use crate::rules::prelude::*;
use crate::schema::argo;

pub(super) const RULE: Rule = Rule {
    id: "rollout/field-too-new",
    severity: Severity::Error,
    summary: "A field is newer than the Argo Rollouts in use",
    why: "The CRD of that release lacks the field, so it is refused or silently dropped. A step that loses \
          its only field makes the Rollout invalid. Set the release with `--argo-version`; without it, a \
          field that is newer than the default gets a note. A live object or an admission request is not \
          judged, since its API server has accepted every field.",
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
    for_each_struct(cx, |map, fields, cx| {
        for known in fields {
            if let Some(since) = known.since.filter(|since| version < *since)
                && let Some(field) = map.get(known.name).present()
            {
                if cx.may_be_as_new_as(since) {
                    let (message, help) = newer::needs(&format!("`{}`", known.name), since);
                    cx.report(field, message, help).severity(Severity::Note);
                    continue;
                }
                cx.report(
                    field,
                    format!(
                        "Argo Rollouts {version} does not have `{}`, so it is refused or silently dropped",
                        known.name
                    ),
                    format!(
                        "remove it, or upgrade to Argo Rollouts {since} and set `--argo-version` to match"
                    ),
                );
            }
        }
    });
}
