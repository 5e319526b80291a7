use super::faults_of_form;
use crate::rules::conformance::{self, REFUSED_OR_DROPPED, report_unknown};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "object/unknown-field",
    severity: Severity::Error,
    summary: "An object of a release has a field that is misspelt, in the wrong place or unknown",
    why: "`kubectl apply` refuses the object. Clients that do not ask for strict validation let the API \
          server drop the field. A plain misspelling is an error, and so is a field that a CRD of your own \
          lacks. A field at the wrong level is a warning. Any other may be newer than rollguard, and gets a \
          note, as does an API version that it has no schema for.",
    bad: "
kind: Service
spec:
  ports: [{port: 80, targetport: 8080}]
",
    good: "
kind: Service
spec:
  ports: [{port: 80, targetPort: 8080}]
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    if conformance::schema(cx).is_none() {
        if crate::schema::knows(subject.kind()) {
            let message =
                format!("there is no schema for `{}`, so its fields were not checked", subject.api_version());
            let help = "check that your cluster serves this version, or give the CRD";
            cx.report(subject.at("apiVersion"), message, help).severity(Severity::Note);
        }
    } else if !subject.is(Kind::FLAGGER_CANARY) {
        let otherwise = (false, "remove it, unless your cluster is newer and has it");
        report_unknown(&faults_of_form(cx), REFUSED_OR_DROPPED, otherwise, cx);
    }
}
