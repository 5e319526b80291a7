use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/template-in-other-namespace",
    severity: Severity::Warning,
    summary: "A metric looks for its MetricTemplate in the wrong namespace",
    why: "Flagger looks in the Canary's namespace, unless `templateRef` names another. If the template is \
          not there, every check fails, and every release is rolled back.",
    bad: "
# The MetricTemplate is in the namespace monitoring.
templateRef: {name: errors}
",
    good: "
templateRef: {name: errors, namespace: monitoring}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for (namespace, field) in FlaggerCanary(subject).metrics().filter_map(|metric| metric.template()) {
        let (Some(name), Some(here)) = (field.text(), namespace.0) else { continue };
        let find = |namespace| cx.find(Kind::METRIC_TEMPLATE, namespace, name);
        let (None, Some(template)) = (find(namespace), find(Namespace::ANY)) else { continue };
        let Some(there) = template.namespace().0 else { continue };
        cx.report(
            field,
            format!(
                "{template} is in `{there}` but Flagger looks in `{here}`, so every release will be \
                 rolled back"
            ),
            format!(
                "set `namespace: {there}` in `templateRef`; or add the template in `{here}` to the input"
            ),
        )
        .related(template.at("metadata.namespace"), "the template");
    }
}
