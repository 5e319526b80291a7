use crate::routers::nginx::Nginx;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "nginx/canary-annotation",
    severity: Severity::Error,
    summary: "An annotation for the canary Ingress is invalid or has no effect",
    why: "- Keys of `additionalIngressAnnotations` get the NGINX prefix. A key with another prefix becomes \
          invalid, and the canary Ingress cannot be created.\n\
          - Keys of `canaryIngressAnnotations` get no prefix.\n\
          - Argo Rollouts overwrites `canary` and `canary-weight`.\n\
          - `canary-weight-total` without `maxTrafficWeight` changes what every step's weight means.\n\
          - A header value does nothing without `canary-by-header`.",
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
                format!(
                    "this key becomes the invalid `{prefix}{key}`, so the canary Ingress cannot be created"
                ),
                "move it to `canaryIngressAnnotations`, whose keys are used unchanged",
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
            "canary-weight-total" if !sets_total && field.str() != Some("100") => {
                ("changes the total that the steps' weights are out of", "set `maxTrafficWeight` instead")
            }
            "canary-by-header-value" | "canary-by-header-pattern" if !names_header => {
                ("has no effect without a header name", "add `canary-by-header`")
            }
            _ => continue,
        };
        cx.report(field, format!("`{name}` {problem}"), help).severity(Severity::Warning);
    }
}
