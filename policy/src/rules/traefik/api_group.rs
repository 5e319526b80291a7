use crate::routers::traefik::{self, TRAEFIK};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "traefik/api-group",
    severity: Severity::Note,
    summary: "Argo Rollouts may look for the TraefikService in another API group",
    why: "Argo Rollouts looks in one API group. Before 1.10 the default is `traefik.containo.us`, which \
          Traefik 3 has dropped. Since 1.10 it is `traefik.io`. In the wrong group it does not find the \
          TraefikService, and no weight can be set.\n\n\
          The controller's flags can change the group. They are not in the manifests, so rollguard cannot \
          check them.",
    bad: "
# With Argo Rollouts 1.9
apiVersion: traefik.io/v1alpha1
kind: TraefikService
",
    good: "
# Or keep traefik.io, and give the controller --traefik-api-group and --traefik-api-version.
apiVersion: traefik.containo.us/v1alpha1
kind: TraefikService
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    if cx.settings.argo.is_none() {
        return;
    }
    let default =
        if cx.argo_has(Behaviour::TraefikIoGroup) { traefik::SERVICE } else { traefik::LEGACY_SERVICE };
    if let [(field, service)] = cx.objects_of(TRAEFIK)[..]
        && !service.is(default)
    {
        cx.report(
            field,
            format!(
                "by default Argo Rollouts looks for {service} in `{}`, so it will not find it",
                default.group
            ),
            format!(
                "check that the controller runs with `--traefik-api-group={} --traefik-api-version={}`",
                service.kind().group,
                service.api_version()
            ),
        )
        .related(service.at("apiVersion"), "another group");
    }
}
