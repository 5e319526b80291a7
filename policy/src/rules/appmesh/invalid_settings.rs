use crate::routers::appmesh::{self, APP_MESH};
use crate::rules::prelude::*;
use crate::rules::routing::shared::{require_name, require_setting};

pub(super) const RULE: Rule = Rule {
    id: "appmesh/invalid-settings",
    severity: Severity::Error,
    summary: "`trafficRouting.appMesh` lacks its VirtualService or two different VirtualNodes",
    why: "Argo Rollouts rejects a Rollout without `virtualService`, and panics on one without \
          `virtualNodeGroup`. If stable and canary are the same VirtualNode, it points that node at each \
          side's pods in turn.",
    bad: "
appMesh:
  virtualService: {name: checkout}
",
    good: "
appMesh:
  virtualService: {name: checkout}
  virtualNodeGroup:
    stableVirtualNodeRef: {name: checkout-stable}
    canaryVirtualNodeRef: {name: checkout-canary}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(settings) = Canary::of(subject).and_then(|canary| APP_MESH.settings(canary)) else {
        return;
    };
    let nodes = appmesh::virtual_nodes(settings);
    require_setting(settings.get("virtualService"), "the VirtualService", cx);
    require_setting(settings.get("virtualNodeGroup"), "the stable and the canary VirtualNode", cx);
    require_name(settings.at("virtualService.name"), "the VirtualService", cx);
    require_name(nodes.stable, "the stable VirtualNode", cx);
    require_name(nodes.canary, "the canary VirtualNode", cx);
    if nodes.named().count() == 2 && !nodes.are_distinct() {
        cx.report(
            nodes.canary,
            format!(
                "`{}` is both the stable and the canary VirtualNode, so requests cannot be split",
                nodes.canary
            ),
            "give each side a VirtualNode of its own",
        )
        .related(nodes.stable, "the same name");
    }
}
