use crate::routers::nginx::Nginx;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "nginx/canary-annotation",
    severity: Severity::Error,
    summary: "An annotation for the canary Ingress is invalid or will not do what it says",
    why: "Keys of `additionalIngressAnnotations` get the NGINX prefix, so one with another prefix becomes \
          invalid and the canary Ingress cannot be made; keys of `canaryIngressAnnotations` get none. The \
          controller overwrites `canary` and `canary-weight`. A `canary-weight-total` without \
          `maxTrafficWeight` changes what every step's weight means, and a header's value does nothing without \
          `canary-by-header`.",
    bad: "
additionalIngressAnnotations:
  example.com/team: shop
",
    good: "
canaryIngressAnnotations:
  example.com/team: shop
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(nginx) = Nginx::of(canary) else { return };
    let prefix = nginx.annotation_key("");
    let mut for_nginx = Vec::new();
    for (key, field) in nginx.0.get("additionalIngressAnnotations").fields() {
        if key.contains('/') && !key.starts_with(nginx.annotation_prefix()) {
            cx.report(
                field,
                format!("this key will become `{prefix}{key}`, which is invalid, so the canary Ingress cannot be made"),
                "move it to `canaryIngressAnnotations`, whose keys are used as they are",
            );
        }
        for_nginx.push((key.strip_prefix(&prefix).unwrap_or(key), field));
    }
    for (key, field) in nginx.0.get("canaryIngressAnnotations").fields() {
        if key.starts_with("canary-by-") && !key.contains('/') {
            cx.report(
                field,
                format!("keys of `canaryIngressAnnotations` get no prefix, so NGINX will ignore `{key}`"),
                format!("write `{prefix}{key}`"),
            )
            .severity(Severity::Warning)
            .fix_by_renaming(field, &format!("{prefix}{key}"));
        }
        for_nginx.extend(key.strip_prefix(&prefix).map(|name| (name, field)));
    }
    let names_header = for_nginx.iter().any(|(name, _)| *name == "canary-by-header");
    let sets_total = canary.0.at("trafficRouting.maxTrafficWeight").exists();
    for (name, field) in for_nginx {
        let (problem, help) = match name {
            "canary-weight" => ("will be overwritten with the weight of each step", "remove it"),
            "canary" if field.str() == Some("false") => ("will be overwritten with `true`", "remove it"),
            "canary-weight-total" if !sets_total && field.str() != Some("100") => (
                "makes NGINX read the steps' percentages out of another total",
                "set `maxTrafficWeight` instead",
            ),
            "canary-by-header-value" | "canary-by-header-pattern" if !names_header => {
                ("has no effect without the name of a header", "add `canary-by-header`")
            }
            _ => continue,
        };
        cx.report(field, format!("`{name}` {problem}"), help).severity(Severity::Warning);
    }
}
