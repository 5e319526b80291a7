use crate::rules::prelude::*;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "flagger/unknown-kind",
    severity: Severity::Error,
    summary: "A Flagger object has the wrong `kind` or `apiVersion`",
    why: "Flagger's CRDs serve only `flagger.app/v1beta1`, so the API server refuses the object. The \
          Deployment beside it is still applied, and goes to all users with no analysis.",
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

const API_VERSION: &str = "flagger.app/v1beta1";
const KINDS: [&str; 3] = ["Canary", "MetricTemplate", "AlertProvider"];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let name = subject.kind().name;
    let (key, meant) = if KINDS.contains(&name) {
        ("apiVersion", (subject.api_version() != API_VERSION).then_some(API_VERSION))
    } else {
        ("kind", closest(name, KINDS))
    };
    let Some(meant) = meant else { return };
    let message = format!("there is no `{name}` in `{}`, so the object is refused", subject.api_version());
    cx.report(subject.root().get(key), message, format!("write `{key}: {meant}`"));
}
