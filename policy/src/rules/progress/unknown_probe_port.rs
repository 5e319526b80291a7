use crate::rules::prelude::*;
use crate::rules::rollout::shared::{containers, gating_probes};
use crate::wording::list_clause;

pub(super) const RULE: Rule = Rule {
    id: "progress/unknown-probe-port",
    severity: Severity::Error,
    summary: "A probe names a port that its container does not have",
    why: "The API server accepts any port name. The kubelet looks for it only in the same container. The \
          probe never passes, no pod becomes ready, and the release stalls.",
    bad: "
ports: [{name: http, containerPort: 8080}]
readinessProbe:
  httpGet: {path: /ready, port: web}
",
    good: "
ports: [{name: http, containerPort: 8080}]
readinessProbe:
  httpGet: {path: /ready, port: http}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(template) = cx.pod_template(Rollout(subject)) else { return };
    // An injector replaces a container whose image is `auto`, and brings its ports.
    for container in containers(template).filter(|container| container.get("image").str() != Some("auto")) {
        let names = container.get("ports").items().filter_map(|port| port.get("name").text());
        let probes = gating_probes(container).into_iter().filter(|probe| probe.exists());
        for port in probes.flat_map(|probe| [probe.at("httpGet.port"), probe.at("tcpSocket.port")]) {
            let Some(name) = port.rendered().filter(|name| name.contains(char::is_alphabetic)) else {
                continue;
            };
            if names.clone().all(|known| known != name && !known.contains('$')) {
                cx.report(
                    port,
                    format!("the container has no port `{name}`, so its pods never become ready"),
                    format!(
                        "use a port number, or give one of the container's ports this name{}",
                        list_clause("its ports are", names.clone())
                    ),
                );
            }
        }
    }
}
