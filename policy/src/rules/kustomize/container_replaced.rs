use crate::rules::prelude::*;
use crate::settings::BaseContainer;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "kustomize/container-replaced",
    severity: Severity::Warning,
    summary: "A merge patch drops parts of a Rollout's containers",
    why: "Kustomize merges a Deployment's containers by name. It has no schema for a Rollout, so there a \
          merge patch replaces the whole list. Everything that the patch does not repeat is lost: `env`, \
          `ports`, `resources`, probes and sidecars.\n\n\
          A JSON patch changes only what it names. Or add Argo Rollouts' schema under `openapi`, and \
          kustomize merges by name.",
    bad: "
# Built with a merge patch that sets the image. The base's container also has `env`.
containers:
  - {name: checkout, image: 'checkout:2'}
",
    good: "
# Built with [{op: replace, path: /spec/template/spec/containers/0/image, value: 'checkout:2'}].
containers:
  - {name: checkout, image: 'checkout:2', env: [{name: DATABASE_HOST, value: db}]}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const HELP: &str =
    "use a JSON patch (`op`, `path`, `value`); or add Argo Rollouts' schema to the kustomization's `openapi`";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(base) = &cx.settings.base_containers else { return };
    let pod = subject.at("spec.template.spec");
    compare(&base.containers, pod.get("containers"), cx);
    compare(&base.init_containers, pod.get("initContainers"), cx);
}

fn compare(base: &[BaseContainer], list: Node, cx: &mut Context) {
    // A patch that empties the list means to.
    if list.is_empty() {
        return;
    }
    let by_name =
        list.items().filter_map(|container| Some((container.get("name").text()?, container))).into_map();
    let key = list.key().unwrap_or_default();
    for BaseContainer { name, fields } in base {
        let Some(container) = by_name.get(name.as_str()) else {
            cx.report(
                list,
                format!("a merge patch replaces `{key}`, so the base's container `{name}` is lost"),
                HELP,
            );
            continue;
        };
        let lost: Vec<_> = fields.iter().filter(|field| container.find(field).is_none()).collect();
        if !lost.is_empty() {
            let message = format!("a merge patch replaces `{key}`, so `{name}` loses {}", quoted_list(lost));
            cx.report(container.get("name"), message, HELP);
        }
    }
}
