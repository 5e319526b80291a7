//! The `securityContext` of a pod or a container.

use super::Judge;
use crate::model::Node;
use crate::server::{Objections, Syntax};

pub(super) fn check<'a>(context: Node<'a>, judge: Judge, found: &mut Objections<'a>) {
    let ids = ["runAsUser", "runAsGroup", "fsGroup"].into_iter().map(|key| context.get(key));
    for id in ids.chain(context.get("supplementalGroups").items()) {
        found.range(id, 0..=i32::MAX.into());
    }
    let sysctls = context.get("sysctls").items().map(|sysctl| sysctl.get("name"));
    sysctls.clone().for_each(|name| found.syntax(name, Syntax::Sysctl));
    found.unique(sysctls);
    for profile in [context.get("seccompProfile"), context.get("appArmorProfile")] {
        match profile.get("type").text() {
            Some("Localhost") => found.require(profile, "localhostProfile"),
            Some(_) => found.forbid(profile.get("localhostProfile"), "without `type: Localhost`"),
            None => {}
        }
    }
    // Argo Rollouts takes `privileged` out before it validates.
    let is_privileged = judge == Judge::ApiServer && context.get("privileged").is_true();
    let is_admin = context.at("capabilities.add").items().any(|added| added.str() == Some("CAP_SYS_ADMIN"));
    let escalation = context.get("allowPrivilegeEscalation");
    if escalation.bool() == Some(false) && (is_privileged || is_admin) {
        let fault = "a privileged or `CAP_SYS_ADMIN` container cannot forbid privilege escalation";
        found.add(escalation, fault, "remove one of the two");
    }
}
