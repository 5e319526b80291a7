//! How a pod resolves names.

use super::Judge;
use crate::model::Node;
use crate::server::{Objections, Syntax};

pub(super) fn check_dns<'a>(config: Node<'a>, judge: Judge, found: &mut Objections<'a>) {
    config.get("nameservers").items().for_each(|server| found.syntax(server, Syntax::Address));
    config.get("options").items().for_each(|option| found.require(option, "name"));
    // The API server has allowed `_` and a lone dot since 1.33.
    for search in config.get("searches").items().filter(|_| judge == Judge::ArgoRollouts) {
        let domain = search.str().unwrap_or_default();
        found.text(search, domain.strip_suffix('.').unwrap_or(domain), Syntax::DnsName);
    }
}

pub(super) fn check_alias<'a>(alias: Node<'a>, found: &mut Objections<'a>) {
    found.syntax(alias.get("ip"), Syntax::Address);
    for host in alias.get("hostnames").items() {
        found.text(host, host.str().unwrap_or_default(), Syntax::DnsName);
    }
}
