//! Probes and lifecycle hooks.

use super::Judge;
use crate::model::Node;
use crate::server::objections::{NOT_NEGATIVE, PORTS, POSITIVE};
use crate::server::{Objections, Syntax};

const DEFAULT_GRACE_SECONDS: i64 = 30;

pub(super) fn check<'a>(probe: Node<'a>, found: &mut Objections<'a>) {
    found.exactly_one(probe, &["httpGet", "tcpSocket", "grpc", "exec"]);
    let is_readiness = probe.key() == Some("readinessProbe");
    for (key, field) in probe.fields() {
        match key {
            "successThreshold" if !is_readiness && field.int() > Some(1) => {
                found.add(field, "only a readiness probe may have a `successThreshold` above 1", "remove it");
            }
            "terminationGracePeriodSeconds" if is_readiness => found.forbid(field, "on a readiness probe"),
            "terminationGracePeriodSeconds" => found.range(field, POSITIVE),
            _ if field.is_map() => check_handler(key, field, found),
            _ => found.range(field, NOT_NEGATIVE),
        }
    }
}

pub(super) fn check_lifecycle<'a>(container: Node<'a>, judge: Judge, found: &mut Objections<'a>) {
    let grace = container.parent().parent().get("terminationGracePeriodSeconds").int();
    for hook in [container.at("lifecycle.postStart"), container.at("lifecycle.preStop")] {
        found.exactly_one(hook, &["exec", "httpGet", "sleep", "tcpSocket"]);
        hook.fields()
            .filter(|(_, field)| field.is_map())
            .for_each(|(key, field)| check_handler(key, field, found));
        let (sleep, grace) = (hook.at("sleep.seconds"), grace.unwrap_or(DEFAULT_GRACE_SECONDS));
        if sleep.int() > Some(grace) {
            let fault = format!("the hook sleeps for longer than the pod's grace period of {grace}s");
            found.add(sleep, fault, "raise `terminationGracePeriodSeconds`");
        } else if judge == Judge::ArgoRollouts && hook.get("sleep").is_map() && !sleep.exists() {
            found.require(hook.get("sleep"), "seconds");
        } else {
            found.range(sleep, if judge == Judge::ArgoRollouts { POSITIVE } else { NOT_NEGATIVE });
        }
    }
}

fn check_handler<'a>(key: &str, handler: Node<'a>, found: &mut Objections<'a>) {
    match key {
        "exec" => found.require(handler, "command"),
        "grpc" => found.range(handler.get("port"), PORTS),
        "httpGet" | "tcpSocket" => {
            found.port(handler.get("port"));
            for header in handler.get("httpHeaders").items() {
                found.syntax(header.get("name"), Syntax::HeaderName);
            }
        }
        _ => {}
    }
}
