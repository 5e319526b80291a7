use crate::rules::header::{Api, refusal};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/unknown-kind",
    severity: Severity::Error,
    summary: "A Flagger object has the wrong `kind` or `apiVersion`",
    why: "Flagger's CRDs serve only `flagger.app/v1beta1`, so the API server refuses the object. The \
          Deployment is still applied, and goes to all users with no analysis.",
    bad: "
apiVersion: flagger.app/v1
kind: Canary
",
    good: "
apiVersion: flagger.app/v1beta1
kind: Canary
",
    subjects: &[],
    check,
};

pub(super) const API: Api = Api {
    api_version: "flagger.app/v1beta1",
    group: Kind::FLAGGER_CANARY.group,
    stem: "flagger",
    kinds: &["Canary", "MetricTemplate", "AlertProvider"],
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for (field, meant) in API.mistakes(subject) {
        cx.report(field, refusal(subject), format!("write `{}: {meant}`", field.key().unwrap_or_default()));
    }
}
