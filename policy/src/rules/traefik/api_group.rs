use crate::routers::traefik::{self, TRAEFIK};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "traefik/api-group",
    severity: Severity::Note,
    summary: "The TraefikService is in an API group that Argo Rollouts does not look in by default",
    why: "The controller looks in one group: `traefik.containo.us` before 1.10, which Traefik 3 has dropped, and \
          `traefik.io` from then on. Unless its flags say otherwise, it does not find the TraefikService and no \
          weight can be set. The flags are not in the manifests, so this cannot be checked.",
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
                "by default Argo Rollouts looks for {service} in `{}`, and will not find it",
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
