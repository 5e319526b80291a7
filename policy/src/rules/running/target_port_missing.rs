use super::services::Serving;
use crate::rules::prelude::*;
use crate::rules::rollout::shared::containers;

pub(super) const RULE: Rule = Rule {
    id: "running/target-port-missing",
    severity: Severity::Error,
    summary: "A Service moves to a port that the stable pods do not have",
    why: "The Service changes at once, but the stable pods keep their ports during the whole release. A \
          pod without a port of that name is removed from the endpoints.\n\n\
          A new port number is a warning, because a container may listen on a port that it does not \
          declare.",
    bad: "
# The stable pods call their port http.
kind: Service
spec:
  ports: [{port: 80, targetPort: web}]
",
    good: "
kind: Service
spec:
  ports: [{port: 80, targetPort: http}]
",
    subjects: &[Kind::ROLLOUT, Kind::SERVICE],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for serving in Serving::all(cx).into_iter().filter(|serving| serving.unmatched().is_none()) {
        let Serving { pods, old: Some(old), new } = serving else { continue };
        let has = |target: Node| {
            let mut ports = containers(pods.template).flat_map(|container| container.get("ports").items());
            ports.any(|port| match target.str() {
                Some(name) => port.get("name").str() == Some(name),
                None => port.get("containerPort").int() == target.int(),
            })
        };
        for port in new.at("spec.ports").items() {
            let mut earlier = old.at("spec.ports").items();
            let was_served =
                earlier.any(|old| old.get("port").int() == port.get("port").int() && has(target_of(old)));
            let target = target_of(port);
            if was_served && !has(target) {
                cx.report(
                    target,
                    format!("{new} will send traffic to port `{target}`, which {pods} do not have"),
                    "target a port name that both versions have; each version may give it its own number",
                )
                .severity(if target.str().is_some() {
                    Severity::Error
                } else {
                    Severity::Warning
                });
            }
        }
    }
}

fn target_of(port: Node) -> Node {
    port.get("targetPort").present().unwrap_or(port.get("port"))
}
