use super::shapes::for_each_struct;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;
use crate::schema::argo::{self, Shape};

pub(super) const RULE: Rule = Rule {
    id: "rollout/missing-field",
    severity: Severity::Error,
    summary: "A required field is missing",
    why: "The API server refuses the object or, for the few fields that the CRD leaves open, the \
          controller does.",
    bad: "
blueGreen:
  previewService: checkout-preview
",
    good: "
blueGreen:
  activeService: checkout
  previewService: checkout-preview
",
    subjects: argo::KINDS,
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for_each_struct(cx, |map, fields, cx| {
        for required in fields.iter().filter(|field| field.required_by.is_some()) {
            let (name, field) = (required.name, map.get(required.name));
            let fault = match required.shape {
                _ if !field.exists() && !has_slip(map, name) => "missing",
                Shape::Name if field.str() == Some("") => "empty",
                _ => continue,
            };
            let message =
                format!("the required field `{name}` is {fault}, so the {} is rejected", subject.kind().name);
            cx.report(field, message, format!("set `{name}`"));
        }
    });
}
