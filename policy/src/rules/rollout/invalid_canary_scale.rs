use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "rollout/invalid-canary-scale",
    severity: Severity::Error,
    summary: "A `setCanaryScale` step is out of range or contradicts itself",
    why: "Argo Rollouts does not validate this step. A negative size is refused when the ReplicaSet is \
          scaled, and the release stops there.\n\n\
          If you set several fields, only the first of these counts: `matchTrafficWeight`, `replicas`, \
          `weight`.",
    bad: "
- setCanaryScale:
    replicas: 2
    weight: 50
",
    good: "
- setCanaryScale:
    weight: 50
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let max = canary.max_traffic_weight();
    for scale in canary.steps_of("setCanaryScale") {
        let mut settings = ["matchTrafficWeight", "replicas", "weight"]
            .into_iter()
            .map(|key| (key, scale.get(key)))
            .filter(|(_, field)| field.is_true() || field.int().is_some());
        let Some((key, used)) = settings.next() else { continue };
        for (ignored_key, ignored) in settings {
            let message = format!("`{ignored_key}` is ignored; `{key}` decides the size of the canary");
            cx.report(ignored, message, "keep one of them")
                .related(used, "this wins")
                .severity(Severity::Warning);
        }
        match used.int() {
            Some(..0) => {
                let message =
                    format!("`{key}` is {used}, so the canary cannot be scaled and the release stops here");
                cx.report(used, message, "use 0 or more");
            }
            Some(weight) if key == "weight" && weight > max => {
                let message = format!(
                    "`weight` is {weight} out of {max}, so the canary gets more pods than `replicas`"
                );
                cx.report(used, message, format!("use a weight from 0 to {max}")).severity(Severity::Warning);
            }
            _ => {}
        }
    }
}
