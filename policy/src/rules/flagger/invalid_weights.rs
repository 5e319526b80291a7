use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/invalid-weights",
    severity: Severity::Error,
    summary: "A Canary's weights never reach a promotion, or exceed `maxWeight`",
    why: "Flagger advances only if the next step is above the current weight. It promotes only when the \
          weight reaches `maxWeight`. So the release hangs on a step of 0, a list that does not rise, or a \
          maximum above 100.\n\n\
          It is a warning if the first step, or the end of the list, is above `maxWeight`. Flagger applies \
          that weight anyway.",
    bad: "
# Each is a weight, not an increase.
stepWeights: [10, 10, 30]
",
    good: "
stepWeights: [10, 20, 50]
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

/// Each field in percent, its least value, and what a value out of range does.
const PERCENTAGES: &[(&str, i64, &str)] = &[
    ("stepWeight", 1, "the release will not advance in steps"),
    ("maxWeight", 0, "the release will never reach it and be promoted"),
    ("stepWeightPromotion", 0, "traffic will not return to the primary in steps"),
    ("mirrorWeight", 0, "that share of requests cannot be mirrored"),
    ("primaryReadyThreshold", 0, "the primary's readiness cannot be checked"),
    ("canaryReadyThreshold", 0, "the canary's readiness cannot be checked"),
];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    let analysis = canary.analysis();
    if canary.skips_analysis() {
        return;
    }
    for &(key, least, outcome) in PERCENTAGES {
        let field = analysis.get(key);
        if field.number().is_some() && !field.int().is_some_and(|value| (least..=100).contains(&value)) {
            let help = format!("use a whole percentage from {least} to 100");
            cx.report(field, format!("`{key}` is {field}, so {outcome}"), help);
        }
    }
    let (iterations, list) = (analysis.get("iterations"), analysis.get("stepWeights"));
    if iterations.number().is_some() && !canary.has_iterations() {
        cx.report(
            iterations,
            format!("`iterations` is {iterations}, so the release will never advance"),
            "use 1 or more",
        );
    }
    if list.is_list() && list.is_empty() {
        cx.report(
            list,
            "there are no steps, so the release will never advance",
            "list rising weights, such as `[10, 50]`",
        );
    }
    check_list(list, cx);

    let max = analysis.get("maxWeight");
    let step = list.items().last().unwrap_or(analysis.get("stepWeight"));
    if let (Some(weight @ ..=100), Some(limit @ 1..)) = (step.int(), max.int())
        && weight > limit
    {
        cx.report(
            step,
            format!("the canary will get {weight}% of traffic, although `maxWeight` is {limit}"),
            "lower the step, or raise `maxWeight`",
        )
        .related(max, "Flagger does not cap a step at this")
        .severity(Severity::Warning);
    }
}

fn check_list(list: Node, cx: &mut Context) {
    let mut reached = 0;
    for step in list.items().filter(|step| step.number().is_some()) {
        match step.int() {
            Some(weight @ ..=100) if weight > reached => reached = weight,
            // Flagger promotes at 100, so it never comes to this step.
            Some(0..=100) if reached == 100 => {}
            Some(weight @ 0..=100) => {
                cx.report(
                    step,
                    format!(
                        "{weight} is not above {reached}, so the release will stay at {reached}% forever"
                    ),
                    "list the canary's total weight at each step, in rising order from 1",
                );
            }
            _ => {
                cx.report(
                    step,
                    format!("no router can send {step}% of traffic"),
                    "use a whole percentage from 1 to 100",
                );
            }
        }
    }
}
