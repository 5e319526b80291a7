use super::pods::{Pods, rewritten};
use crate::model::configuration;
use crate::rules::prelude::*;
use crate::transition::Transition;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "running/config-edited",
    severity: Severity::Warning,
    summary: "A ConfigMap or Secret that the stable pods read is edited in place",
    why: "Argo Rollouts keeps no copy of a ConfigMap or Secret for the stable version. The stable pods see \
          a mounted file change within minutes, and a variable at their next start. No step or analysis \
          delays that. An abort does not undo it, even with a checksum in the pod template.\n\n\
          Flagger does keep a copy, unless tracking is off.",
    bad: "
# The stable pods read level from this ConfigMap, and it is info.
kind: ConfigMap
metadata: {name: checkout}
data: {level: debug}
",
    good: "
kind: ConfigMap
metadata: {name: checkout-v2}
data: {level: debug}
",
    subjects: &[Kind::CONFIG_MAP, Kind::FLAGGER_CANARY, Kind::ROLLOUT, Kind::SECRET],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for pods in Pods::all(cx) {
        for (old, new) in rewritten(cx, &configuration::KINDS) {
            let readings = pods.readings_of(old);
            if readings.is_empty() {
                continue;
            }
            let transition = Transition::of(old, new, cx.sender_of(new));
            let mut keys = transition.changed_keys();
            // `running/dependency-removed` reports a key without which a pod cannot start.
            keys.retain(|changed| {
                let mut readers = readings.iter().filter(|reading| reading.includes(changed.key)).peekable();
                !changed.is_added
                    && readers.peek().is_some()
                    && !(changed.is_removed
                        && readers.any(|reading| reading.key.is_some() && !reading.is_optional))
            });
            let Some(first) = keys.first() else { continue };
            let names = quoted_list(keys.iter().map(|changed| changed.key));
            cx.report(
                configuration::entry(new, first.key).unwrap_or(new.at("metadata.name")),
                format!("the change to {names} in {new} reaches {pods} with no canary"),
                format!("give the {} a new name, so that only the new pods read it", new.kind().name),
            );
        }
    }
}
