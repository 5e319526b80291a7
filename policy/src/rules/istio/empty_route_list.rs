use super::view::{View, reading_of};
use crate::routers::istio::Protocol;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "istio/empty-route-list",
    severity: Severity::Error,
    summary: "An empty `tcp` or `tls` list in a VirtualService makes Argo Rollouts panic",
    why: "If the Rollout lists no routes of a protocol, Argo Rollouts reads the first route without \
          checking that one exists. Every reconcile panics, and the Rollout never advances. Helm charts \
          often render such empty lists.",
    bad: "
kind: VirtualService
spec:
  http: [{name: primary}]
  tcp: []
",
    good: "
kind: VirtualService
spec:
  http: [{name: primary}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of_built_in(subject, cx) else { return };
    for service in &view.virtual_services {
        for protocol in [Protocol::Tls, Protocol::Tcp] {
            let list = service.object.spec().get(protocol.key());
            let reads_first = view.istio.selectors(service.object, protocol).is_empty();
            if list.is_list() && list.is_empty() && reads_first && cx.argo_has(reading_of(protocol)) {
                cx.report(
                    list,
                    format!("Argo Rollouts will panic on this empty `{protocol}` list, so the Rollout will never advance"),
                    format!("remove `{protocol}`"),
                )
                .related(service.field, "used by this Rollout")
                .fix_by_removing(list);
            }
        }
    }
}
