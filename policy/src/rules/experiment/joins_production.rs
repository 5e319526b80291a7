use crate::model::generated::PodLabels;
use crate::model::selector::service_selects;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "experiment/joins-production",
    severity: Severity::Warning,
    summary: "An experiment with a Service of its own also gets production traffic",
    why: "An experiment's pods have the Rollout's labels. So a Service that the Rollout does not manage \
          selects them too. The untested version serves users before the first `setWeight`.\n\n\
          A template with no `service` is not reported, since that is probably what you want.",
    bad: "
- {name: trial, specRef: canary, service: {name: checkout-trial}}
",
    good: "
- name: trial
  specRef: canary
  service: {name: checkout-trial}
  metadata: {labels: {app: checkout-trial}}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    // Behind a router, users do not come through a Service that selects every pod.
    let Some(canary) = Canary::of(subject).filter(|canary| canary.traffic_routing().is_none()) else {
        return;
    };
    let rollout = canary.rollout();
    let Some(pods) = cx.pod_template(rollout) else { return };
    for template in
        canary.experiment_templates().filter(|template| template.get("specRef").str() == Some("canary"))
    {
        let Some(own) = template.get("service").present() else { continue };
        let labels = PodLabels::before_promotion(rollout, pods).with(template.at("metadata.labels"));
        let takes_them = |service: &Object| {
            service.namespace().may_be(subject.namespace())
                && rollout
                    .managed_services()
                    .chain([own.get("name")])
                    .all(|name| name.text() != Some(service.name()))
                && service_selects(*service, pods.at("metadata.labels"))
                && service_selects(*service, &labels)
        };
        if let Some(service) = cx.related(Kind::SERVICE).into_iter().find(takes_them) {
            cx.report(
                own,
                format!(
                    "{service} also selects the pods of template `{}`, so users will reach them",
                    template.get("name")
                ),
                "override one of that Service's labels in the template's `metadata.labels`",
            )
            .related(service.at("spec.selector"), "matches the experiment's pods");
        }
    }
}
