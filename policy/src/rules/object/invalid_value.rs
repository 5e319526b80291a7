use super::unreported;
use crate::rules::conformance::{self, REFUSED, report_objection, unexplained};
use crate::rules::prelude::*;
use crate::rules::spelling::is_slip;
use crate::schema::validator::Problem;
use crate::server::{self, Objection};

pub(super) const RULE: Rule = Rule {
    id: "object/invalid-value",
    severity: Severity::Error,
    summary: "An object of a release has a value that the API server refuses",
    why: "This covers enums, ranges, names, duplicate items and rules across fields. They come from the \
          CRD, or from the API server's own validation of Services, Ingresses, workloads, autoscalers and \
          disruption budgets.\n\n\
          An unknown enum value is a warning if a newer CRD may allow it.",
    bad: "
kind: Service
spec:
  ports: [{port: 80}, {port: 443}]
",
    good: "
kind: Service
spec:
  ports: [{name: http, port: 80}, {name: https, port: 443}]
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let faults = conformance::faults(cx);
    for fault in unreported(&faults, cx) {
        let Some(objection) = Objection::by_schema(fault) else { continue };
        let is_sure = fault.schema.is_native() || fault.schema.is_users_own();
        match (&fault.problem, fault.at.text()) {
            (Problem::NotAmong(choices), Some(value))
                if !is_sure && !choices.iter().any(|choice| is_slip(value, choice)) =>
            {
                let message = format!("{}, unless your CRD is newer than rollguard", objection.fault);
                cx.report(fault.at, message, objection.help).severity(Severity::Warning);
            }
            _ => report_objection(objection, REFUSED, cx),
        }
    }
    let mut objections = unexplained(server::objections(subject), &faults);
    objections.retain(|objection| !cx.has_error_at(objection.at));
    for objection in objections {
        report_objection(objection, REFUSED, cx);
    }
}
