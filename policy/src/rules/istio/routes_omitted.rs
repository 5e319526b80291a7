use super::view::View;
use crate::routers::istio::Protocol;
use crate::routers::{adds_route, route_steps};
use crate::rules::prelude::*;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "istio/routes-omitted",
    severity: Severity::Error,
    summary: "The Rollout lists no routes, and Argo Rollouts cannot tell which one to use",
    why: "You may omit `routes`, `tlsRoutes` or `tcpRoutes` only if the VirtualService has one route of \
          that protocol. With more, the Rollout is rejected.\n\n\
          If that one http route has a name, list it anyway. Otherwise its weights freeze as soon as a \
          step adds a header or mirror route, while the steps continue. Argo Rollouts 1.3.0 to 1.8.2 never \
          find it at all.",
    bad: "
# The VirtualService has the http routes assets and primary.
virtualService: {name: checkout}
",
    good: "
virtualService: {name: checkout, routes: [primary]}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of_built_in(subject, cx) else { return };
    let adding_step = route_steps(view.istio.canary).find(|step| adds_route(*step));
    for service in &view.virtual_services {
        for protocol in Protocol::ALL {
            let (key, object) = (protocol.list_key(), service.object);
            let (field, candidates) =
                (service.field.parent().get(key), view.candidates(service, protocol, cx));
            let own = Vec::from_iter(candidates.iter().filter(|route| route.is_owned()));
            if candidates.len() > 1 && !own.is_empty() {
                let listable =
                    own.iter().filter_map(|route| protocol.identity(route.node)).filter(|id| !id.is_empty());
                let help = match Vec::from_iter(listable) {
                    all if all.len() == own.len() => format!("list {} in `{key}`", quoted_list(all)),
                    _ if protocol == Protocol::Http => {
                        format!("name the Rollout's routes, and list them in `{key}`")
                    }
                    _ => format!("let each of the Rollout's routes match one port, and list them in `{key}`"),
                };
                let count = candidates.len();
                cx.report(
                    field,
                    format!("{object} has {count} {protocol} routes and `{key}` lists none, so the Rollout will be rejected"),
                    help,
                )
                .related(object.spec().get(protocol.key()), "more than one route");
            } else if let [route] = own[..]
                && let Some(name) = route.name().filter(|_| protocol == Protocol::Http)
            {
                let when = match adding_step {
                    _ if cx.argo_has(Behaviour::IstioSkipsNamedRoute) => {
                        "this version of Argo Rollouts will never change its weights"
                    }
                    Some(_) if cx.argo_has(Behaviour::IstioReordersRoutes) => {
                        "its weights will freeze once a step adds another route"
                    }
                    _ => continue,
                };
                cx.report(
                    field,
                    format!("{route} has a name that is not listed, so {when}"),
                    format!("add `routes: [{name}]`"),
                )
                .related(route.node.get("name"), "the Rollout's route")
                .fix_by_setting(field, vec![name]);
            }
        }
    }
}
