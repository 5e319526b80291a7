use crate::routers::traefik::TRAEFIK;
use crate::rules::prelude::*;
use crate::rules::routing::shared::require_name;

pub(super) const RULE: Rule = Rule {
    id: "traefik/invalid-settings",
    severity: Severity::Error,
    summary: "`trafficRouting.traefik` names no TraefikService",
    why: "The weights are stored in a TraefikService that you create. Without its name, no weight can be \
          set.",
    bad: "
traefik: {weightedTraefikServiceName: ''}
",
    good: "
traefik: {weightedTraefikServiceName: checkout}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(settings) = Canary::of(subject).and_then(|canary| TRAEFIK.settings(canary)) else {
        return;
    };
    require_name(settings.get("weightedTraefikServiceName"), "the TraefikService", cx);
}
