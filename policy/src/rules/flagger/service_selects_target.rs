use super::target_of;
use crate::model::flagger::{self, FlaggerCanary};
use crate::model::selector;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/service-selects-target",
    severity: Severity::Warning,
    summary: "A Service in the manifests selects the pods that Flagger scales to zero",
    why: "Between releases only the `-primary` copy has pods, and their selector label has another value. \
          So a Service that selects the target has no endpoints.\n\n\
          Flagger takes over a Service that has the same name as its own. But each apply points it back at \
          no pods until Flagger's next pass. A Service with another name is never fixed.",
    bad: "
# A Canary targets the Deployment checkout.
kind: Service
metadata: {name: checkout-public}
spec:
  selector: {app: checkout}
",
    good: "
kind: Service
metadata: {name: checkout-public}
spec:
  selector: {app: checkout-primary}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    let Some(target) = target_of(canary, cx) else { return };
    let (Some((key, value)), Some(apex)) = (flagger::selector_label(target), canary.apex_name().text())
    else {
        return;
    };
    for service in cx.related(Kind::SERVICE) {
        let wanted = service.at("spec.selector");
        let Some(label) = wanted.find(key) else { continue };
        // Such a name says that it is meant to reach only the new version.
        let is_preview = service.name().contains("canary") || service.name().contains("preview");
        if is_preview
            || !service.namespace().may_be(subject.namespace())
            || selector::unmatched_labels(wanted, target.at("spec.template.metadata.labels")).next().is_some()
        {
            continue;
        }
        let (message, help) = if service.name().strip_suffix("-primary").unwrap_or(service.name()) != apex {
            (
                format!(
                    "{service} selects only the pods of {target}, so it has no endpoints between releases"
                ),
                format!("select `{key}: {value}-primary`, or use Flagger's Service `{apex}`"),
            )
        } else if service.is_live() {
            continue;
        } else {
            (
                format!("each apply of {service} undoes Flagger's selector, so it will select no pods"),
                "remove the Service from the manifests once Flagger has taken it over".to_owned(),
            )
        };
        cx.report(canary.apex_name(), message, help).related(label, "these pods are scaled to zero");
    }
}
