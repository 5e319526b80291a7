//! Deployments and DaemonSets.

use super::objections::NOT_NEGATIVE;
use super::pod::{self, Judge};
use super::{Objections, selector};
use crate::model::{Kind, Node, Object};

const DEFAULT_DEADLINE: i64 = 600;

pub(super) fn check<'a>(workload: Object<'a>, found: &mut Objections<'a>) {
    let (spec, template) = (workload.spec(), workload.at("spec.template"));
    for key in ["replicas", "minReadySeconds", "revisionHistoryLimit"] {
        found.range(spec.get(key), NOT_NEGATIVE);
    }
    if template.is_map() {
        let labels = template.at("metadata.labels");
        found.0.extend(selector::objections(spec.get("selector"), Some(labels)));
        found.labels(labels);
        found.0.extend(pod::objections(template, Judge::ApiServer));
    }
    if workload.is(Kind::DEPLOYMENT) {
        check_strategy(spec.get("strategy"), found);
        let (deadline, ready) = (spec.get("progressDeadlineSeconds"), spec.get("minReadySeconds"));
        if deadline.int().unwrap_or(DEFAULT_DEADLINE) <= ready.int().unwrap_or(0) {
            let fault = "the progress deadline is not above `minReadySeconds`";
            found.add(deadline.present().unwrap_or(ready), fault, "raise `progressDeadlineSeconds`");
        }
    }
}

fn check_strategy<'a>(strategy: Node<'a>, found: &mut Objections<'a>) {
    let rolling = strategy.get("rollingUpdate");
    if strategy.get("type").str() == Some("Recreate") {
        return found.forbid(rolling, "with `type: Recreate`");
    }
    let (surge, unavailable) = (rolling.get("maxSurge"), rolling.get("maxUnavailable"));
    if (found.pods_or_percent(surge, i64::MAX), found.pods_or_percent(unavailable, 100)) == (Some(0), Some(0))
    {
        found.add(surge, "`maxSurge` and `maxUnavailable` are both zero", "raise one of them").other =
            Some((unavailable, "also zero"));
    }
}
