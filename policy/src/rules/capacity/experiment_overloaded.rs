use super::{has_step, sized};
use crate::rules::prelude::*;
use crate::traffic::number::bounded;
use crate::traffic::rehearsal::template_pods;
use crate::wording::counted;

pub(super) const RULE: Rule = Rule {
    id: "capacity/experiment-overloaded",
    severity: Severity::Warning,
    summary: "An experiment's template has far too few pods for its weight",
    why: "An experiment template has one pod by default, whatever its weight.\n\n\
          This is reported when it has no pods, or when each gets more than three times the normal \
          traffic.",
    bad: "
replicas: 20
templates:
  - {name: candidate, specRef: canary, weight: 25}
",
    good: "
replicas: 20
templates:
  - {name: candidate, specRef: canary, weight: 25, replicas: 5}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

/// Higher than for a canary, because some experiments load their pods on purpose.
const MOST_LOAD: f64 = 3.0;

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|canary| has_step(*canary, "experiment")) else { return };
    let Some(strategy) = sized(canary, cx).filter(|strategy| strategy.routed) else { return };
    for template in canary.experiment_templates() {
        let field = template.get("weight");
        let Some(weight) =
            field.int().map(bounded).filter(|weight| (1..=strategy.total.get()).contains(weight))
        else {
            continue;
        };
        let pods = template_pods(template);
        let fate = match strategy.load(weight, pods) {
            _ if pods == 0 => "no pods".to_owned(),
            load if load > MOST_LOAD => {
                format!("{}, each with {load:.1} times its normal load", counted(pods, "pod"))
            }
            _ => continue,
        };
        cx.report(
            field,
            format!("{} of traffic will go to {fate}", strategy.total.in_words(weight)),
            format!("give the template `replicas: {}`", strategy.total.pods_for(weight, strategy.replicas)),
        );
    }
}
