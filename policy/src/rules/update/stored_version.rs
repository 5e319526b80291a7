use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "update/stored-version",
    severity: Severity::Error,
    summary: "A CRD drops a version that objects may still be stored in",
    why: "Every version in `status.storedVersions` must stay in `spec.versions`. Otherwise the API server \
          could not read the objects stored in it.",
    bad: "
# The live CRD has storedVersions: [v1alpha1].
versions: [{name: v1, served: true, storage: true}]
",
    good: "
versions:
  - {name: v1alpha1, served: false, storage: false}
  - {name: v1, served: true, storage: true}
",
    subjects: &[Kind::CRD],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    let versions = update.next("/spec/versions").items();
    let kept = versions.iter().filter_map(|version| version["name"].as_str()).into_set();
    for stored in update.live.at("status.storedVersions").items().filter_map(Node::str) {
        if !kept.contains(stored) {
            update.refuse(
                cx,
                update.locate("/spec/versions"),
                &format!("objects may still be stored as `{stored}`, which `spec.versions` no longer has"),
                "keep the version with `served: false`; before you drop it, rewrite every object and \
                 remove it from `status.storedVersions`",
            );
        }
    }
}
