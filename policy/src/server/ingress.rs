//! Ingresses.

use super::objections::{PORTS, is_set};
use super::{Objections, Syntax};
use crate::model::Node;

pub(super) fn check<'a>(spec: Node<'a>, found: &mut Objections<'a>) {
    if spec.get("rules").is_empty() && !spec.get("defaultBackend").exists() {
        found.add(spec.get("rules"), "the Ingress has neither `rules` nor `defaultBackend`", "add a rule");
    }
    found.syntax(spec.get("ingressClassName"), Syntax::DnsName);
    if spec.get("ingressClassName").str() == Some("") {
        found.add(
            spec.get("ingressClassName"),
            "`ingressClassName` is empty",
            "name a class, or remove the field",
        );
    }
    check_backend(spec.get("defaultBackend"), found);
    for rule in spec.get("rules").items() {
        let host = rule.get("host");
        found.syntax(host, Syntax::Host);
        if host.text().is_some_and(|host| Syntax::Address.allows(host)) {
            found.add(
                host,
                "`host` cannot be an IP address",
                "write a DNS name, or remove `host` to take any",
            );
        }
        if rule.get("http").is_map() {
            found.require(rule.get("http"), "paths");
        }
        rule.at("http.paths").items().for_each(|path| check_path(path, found));
    }
    for tls in spec.get("tls").items() {
        tls.get("hosts")
            .items()
            .for_each(|host| found.text(host, host.str().unwrap_or_default(), Syntax::Host));
        found.syntax(tls.get("secretName"), Syntax::DnsName);
    }
}

fn check_path<'a>(entry: Node<'a>, found: &mut Objections<'a>) {
    let (path, text) = (entry.get("path"), entry.get("path").str().unwrap_or_default());
    let is_literal = matches!(entry.get("pathType").str(), Some("Exact" | "Prefix"));
    if !text.starts_with('/') && (is_literal || !text.is_empty()) {
        found.add(path, "the path does not start with `/`", "write an absolute path, such as `/`");
    }
    let inside = ["//", "/./", "/../", "%2f", "%2F"].into_iter().find(|part| text.contains(part));
    let part = inside.or_else(|| ["/..", "/."].into_iter().find(|end| text.ends_with(end)));
    if let Some(part) = part.filter(|_| is_literal) {
        found.add(path, format!("the path has `{part}`"), "write it in its plain form");
    }
    check_backend(entry.get("backend"), found);
}

fn check_backend<'a>(backend: Node<'a>, found: &mut Objections<'a>) {
    found.exactly_one(backend, &["service", "resource"]);
    let Some(service) = backend.get("service").present() else { return };
    found.syntax(service.get("name"), Syntax::DnsLabel);
    let (port, name, number) = (service.get("port"), service.at("port.name"), service.at("port.number"));
    match (is_set(name), number.exists() && number.int() != Some(0)) {
        (true, true) => _ = found.at_most_one(port, &["name", "number"]),
        (true, false) => found.syntax(name, Syntax::PortName),
        (false, true) => found.range(number, PORTS),
        (false, false) => _ = found.add(port, "the backend has no port", "set `port.number` or `port.name`"),
    }
}
