use crate::routers::appmesh::{self, APP_MESH};
use crate::rules::prelude::*;
use crate::rules::routing::shared::label_lacking;

pub(super) const RULE: Rule = Rule {
    id: "appmesh/node-without-pods",
    severity: Severity::Error,
    summary: "The stable or canary VirtualNode selects none of the Rollout's pods",
    why: "Argo Rollouts adds the pod template hash to the VirtualNode's `podSelector`, and keeps the other \
          labels. If the pods lack one of those, they never join the mesh as that node.",
    bad: "
kind: VirtualNode
spec:
  podSelector:
    matchLabels: {app: checkout, version: canary}
",
    good: "
kind: VirtualNode
spec:
  podSelector:
    matchLabels: {app: checkout}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some((settings, template)) = APP_MESH.settings(canary).zip(cx.pod_template(canary.rollout())) else {
        return;
    };
    for (side, field) in appmesh::virtual_nodes(settings).named() {
        if let Some(node) = cx.named_by(appmesh::VIRTUAL_NODE, field)
            && let Some(label) =
                label_lacking(node.at("spec.podSelector.matchLabels"), side, canary, template)
        {
            cx.report(
                label,
                format!(
                    "the {side} pods have no label `{}: {label}`, so {node} will select none",
                    label.key().unwrap_or_default()
                ),
                "remove the label; the pod template hash already separates the two nodes",
            )
            .related(template.at("metadata.labels"), "the pods' labels");
        }
    }
}
