use super::{at_any_size, has_step};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "capacity/experiment-exceeds-total",
    severity: Severity::Error,
    summary: "An experiment's weights and the canary's add up to more than all traffic",
    why: "An experiment takes its weights from what the last `setWeight` left for stable. If it takes \
          more, the stable weight is negative. The router refuses that, or reads it as 0 and splits \
          traffic differently than you asked.",
    bad: "
- setWeight: 80
- experiment:
    duration: 10m
    templates:
      - {name: baseline, specRef: stable, weight: 15}
      - {name: candidate, specRef: canary, weight: 15}
",
    good: "
- setWeight: 20
- experiment:
    duration: 10m
    templates:
      - {name: baseline, specRef: stable, weight: 15}
      - {name: candidate, specRef: canary, weight: 15}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|canary| has_step(*canary, "experiment")) else { return };
    let Some(strategy) = at_any_size(canary, cx).filter(|strategy| strategy.routed) else { return };
    let mut latest_weight = None;
    for step in &strategy.steps {
        latest_weight = step.node.get("setWeight").present().or(latest_weight);
        let templates = step.node.at("experiment.templates");
        let weights = templates.items().filter_map(|template| template.get("weight").int());
        let asked: i128 = weights.map(i128::from).sum();
        let room = i128::from(strategy.total.get() - step.weight);
        if asked <= room {
            continue;
        }
        let report = cx.report(
            templates,
            format!(
                "the experiment takes {asked} and the canary {}, so stable is left with {}",
                step.weight,
                room - asked
            ),
            format!(
                "keep the templates' weights within {room} together, or run the experiment at a lower weight"
            ),
        );
        if let Some(weight) = latest_weight {
            report.related(weight, "still applies");
        }
    }
}
