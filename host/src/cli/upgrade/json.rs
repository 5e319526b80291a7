//! `upgrade --format json`.

use rollguard::controllers::ArgoRelease;
use rollguard_engine::report::{JsonObject, JsonRelease, with_releases};
use rollguard_engine::upgrade::{Change, ChangeKind, Upgrade, Upgraded};
use serde::Serialize;

#[derive(Serialize)]
struct JsonUpgrade<'a, Report> {
    #[serde(flatten)]
    report: Report,
    to: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonUpgraded<'a> {
    #[serde(flatten)]
    release: JsonRelease<'a>,
    from: &'a str,
    effect: &'a str,
    changes: Vec<JsonChange<'a>>,
    remaining_errors: usize,
}

#[derive(Serialize)]
struct JsonChange<'a> {
    kind: ChangeKind,
    since: &'a str,
    description: &'a str,
    rule: Option<&'a str>,
    object: JsonObject<'a>,
    path: &'a str,
}

pub fn report<'a>(
    upgrade: &'a Upgrade,
    target: &'a ArgoRelease,
    namespace: Option<&'a str>,
) -> impl Serialize {
    let change = |Change { kind, since, description, rule, place }: &'a Change| JsonChange {
        kind: *kind,
        since,
        description,
        rule: rule.as_deref(),
        object: JsonObject::from(&place.manifest.id).or_in(namespace),
        path: &place.path,
    };
    let upgraded = |rollout: &'a Upgraded| JsonUpgraded {
        release: JsonRelease::new(&rollout.release, namespace),
        from: &rollout.current,
        effect: rollout.effect(),
        changes: rollout.changes.iter().map(change).collect(),
        remaining_errors: rollout.remaining_errors,
    };
    let report = with_releases(&upgrade.report, upgrade.rollouts.iter().map(upgraded).collect(), namespace);
    JsonUpgrade { report, to: &target.version }
}
