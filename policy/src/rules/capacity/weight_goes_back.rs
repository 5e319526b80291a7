use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "capacity/weight-goes-back",
    severity: Severity::Warning,
    summary: "A `setWeight` is lower than the one before it",
    why: "A weight is the canary's total share, not an amount to add. So a lower weight takes traffic \
          away. Usually a digit is missing, or two steps are out of order.\n\n\
          A return to 0 is not reported, nor is a drop that makes room for an experiment.",
    bad: "
- setWeight: 25
- setWeight: 5
",
    good: "
- setWeight: 25
- setWeight: 50
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let in_range = |weight: &i64| (0..=canary.max_traffic_weight()).contains(weight);
    let steps: Vec<_> = canary.steps().collect();
    let mut before: Option<(Node, i64)> = None;
    for at_one_weight in steps.chunk_by(|_, next| !next.get("setWeight").exists()) {
        let Some(field) = at_one_weight.first().map(|step| step.get("setWeight")) else { continue };
        let Some(weight) = field.int().filter(in_range) else { continue };
        let makes_room = at_one_weight.iter().any(|step| step.get("experiment").exists());
        if let Some((earlier, higher)) = before.replace((field, weight))
            && (1..higher).contains(&weight)
            && !makes_room
        {
            cx.report(
                field,
                format!("the canary's weight drops from {higher} to {weight}"),
                "put the weights in rising order; each is the canary's total share",
            )
            .related(earlier, "the previous weight");
        }
    }
}
