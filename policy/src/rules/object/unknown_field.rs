use super::faults_of_form;
use crate::rules::conformance::{self, REFUSED_OR_DROPPED, report_unknown};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "object/unknown-field",
    severity: Severity::Error,
    summary: "An object of a release has a misspelt, misplaced or unknown field",
    why: "`kubectl apply` refuses the object. With a client that does not ask for strict validation, the \
          API server drops the field.\n\n\
          - A clear misspelling is an error. So is a field that your own CRD lacks.\n\
          - A field at the wrong level is a warning.\n\
          - Any other field is a note, because it may be newer than rollguard. So is an API version with \
          no known schema.",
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
            let help = "check that your cluster serves this version, or add the CRD to the input";
            cx.report(subject.at("apiVersion"), message, help).severity(Severity::Note);
        }
    } else if !subject.is(Kind::FLAGGER_CANARY) {
        let otherwise = (false, "remove it, unless your cluster is newer and has it");
        report_unknown(&faults_of_form(cx), REFUSED_OR_DROPPED, otherwise, cx);
    }
}
