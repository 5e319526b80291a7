//! One container.

use std::collections::BTreeSet;

use super::{Judge, environment, probe, resources, security};
use crate::model::Node;
use crate::server::objections::PORTS;
use crate::server::{Objections, Syntax};

/// `volumes` has the names of the pod's volumes.
pub(super) fn check<'a>(
    container: Node<'a>,
    volumes: &BTreeSet<&str>,
    judge: Judge,
    found: &mut Objections<'a>,
) {
    found.require(container, "image");
    let runs_once =
        container.parent().key() == Some("initContainers") && !container.get("restartPolicy").exists();
    for (key, field) in container.fields().filter(|(_, field)| field.exists()) {
        match key {
            "name" => found.syntax(field, Syntax::DnsLabel),
            "ports" => check_ports(field, found),
            "env" => field.items().for_each(|variable| environment::check_variable(variable, judge, found)),
            "envFrom" => field.items().for_each(|source| environment::check_source(source, found)),
            "resources" => resources::check(field, found),
            "volumeMounts" => check_mounts(container, volumes, judge, found),
            "securityContext" => security::check(field, judge, found),
            "livenessProbe" | "readinessProbe" | "startupProbe" | "lifecycle" if runs_once => {
                found.forbid(field, "on an init container without `restartPolicy: Always`");
            }
            "livenessProbe" | "readinessProbe" | "startupProbe" => probe::check(field, found),
            "lifecycle" => probe::check_lifecycle(container, judge, found),
            "restartPolicy" if judge == Judge::ArgoRollouts => {
                if container.parent().key() == Some("initContainers") {
                    found.choice(field, &["Always"]);
                } else {
                    found.forbid(field, "on a container that is not an init container");
                }
            }
            _ => {}
        }
    }
}

fn check_ports<'a>(ports: Node<'a>, found: &mut Objections<'a>) {
    for port in ports.items() {
        found.syntax(port.get("name"), Syntax::PortName);
        found.range(port.get("containerPort"), PORTS);
        found.range_if_set(port.get("hostPort"), PORTS);
    }
    found.unique(ports.items().map(|port| port.get("name")));
}

fn check_mounts<'a>(container: Node<'a>, volumes: &BTreeSet<&str>, judge: Judge, found: &mut Objections<'a>) {
    let mounts = container.get("volumeMounts").items();
    for mount in mounts.clone() {
        let name = mount.get("name");
        if name.text().is_some_and(|name| !volumes.contains(name)) {
            let help = match judge {
                Judge::ArgoRollouts => {
                    "declare it under `volumes`; the controller checks before any webhook can add one"
                }
                Judge::ApiServer => "declare it under `volumes`",
            };
            found.add(name, format!("the pod has no volume `{name}`"), help);
        }
        found.at_most_one(mount, &["subPath", "subPathExpr"]);
        found.syntax(mount.get("subPath"), Syntax::RelativePath);
        found.syntax(mount.get("subPathExpr"), Syntax::RelativePath);
        let propagation = mount.get("mountPropagation");
        if propagation.str() == Some("Bidirectional") {
            if judge == Judge::ArgoRollouts {
                let fault = "a `Bidirectional` mount needs a privileged container; Argo Rollouts validates every \
                     container as not privileged";
                found.add(propagation, fault, "use `HostToContainer`, or a Deployment");
            } else if !container.at("securityContext.privileged").is_true() {
                let fault = "only a privileged container may have a `Bidirectional` mount";
                found.add(propagation, fault, "use `HostToContainer`");
            }
        }
    }
    found.unique(mounts.map(|mount| mount.get("mountPath")));
}
