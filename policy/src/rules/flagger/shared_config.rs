use super::target_of;
use crate::model::configuration::{self, Reading, is_tracked_by_flagger};
use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "flagger/shared-config",
    severity: Severity::Warning,
    summary: "The targets of two Canaries read one ConfigMap or Secret",
    why: "Flagger makes one copy for both primaries, and the first Canary to pass overwrites it. If the \
          other Canary rolls the change back, its primary's pods still get it at their next start.",
    bad: "
# The target of another Canary reads shop-settings too.
envFrom: [{configMapRef: {name: shop-settings}}]
",
    good: "
envFrom: [{configMapRef: {name: checkout-settings}}]
",
    subjects: &configuration::KINDS,
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    if !is_tracked_by_flagger(subject) {
        return;
    }
    let reader = |canary: Object<'a>| {
        let readings = Reading::all(target_of(FlaggerCanary(canary), cx)?.at("spec.template"));
        Some((canary.name(), readings.into_iter().find(|reading| reading.source.is(subject))?.source.field))
    };
    let readers = Vec::from_iter(cx.related(Kind::FLAGGER_CANARY).into_iter().filter_map(reader));
    let [(_, first), (_, second), ..] = readers[..] else { return };
    if first.object().root().is(second.object().root())
        || first.object().namespace().0 != second.object().namespace().0
    {
        return;
    }
    let canaries = quoted_list(readers.iter().map(|(name, _)| name));
    cx.report(
        subject.at("metadata.name"),
        format!(
            "Canaries {canaries} share one copy of {subject}, so a rollback in one will not undo a change"
        ),
        "give each workload its own; or annotate it with `flagger.app/config-tracking: disabled`",
    )
    .related(first, "read here")
    .related(second, "and here");
}
