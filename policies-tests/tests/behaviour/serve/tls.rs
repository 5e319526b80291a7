//! Certificates, the server's and its callers'.

use std::fs;
use std::sync::Arc;

use policies_tests::cluster::wait_until;
use rustls::ClientConfig;
use serde_json::json;

use policies_tests::serve::certificates::Authority;
use policies_tests::serve::http::Connection;
use policies_tests::serve::objects::*;
use policies_tests::serve::{Server, create, review, saved};

#[test]
fn a_new_certificate_is_used_once_its_key_matches() {
    let (old, new) = (Authority::generate(), Authority::generate());
    let (served, next) = (old.issue("server"), new.issue("server"));
    let server = Server::start(&served.flags()).trusting(&old);
    let is_signed_by = |authority: &Authority| {
        Connection::open(server.address, Some(authority.client(None))).request("GET", "/healthz", b"").is_ok()
    };
    let mut open = server.connect();
    assert_eq!(open.post("/validate", &review(create(route(0)))).status, 200);

    fs::rename(&next.certificate, &served.certificate).unwrap();
    server.log_with("keeping the old certificate");
    assert!(is_signed_by(&old) && !is_signed_by(&new));

    fs::rename(&next.key, &served.key).unwrap();
    wait_until("the new certificate is served", || is_signed_by(&new));
    assert!(!is_signed_by(&old));
    assert_eq!(open.post("/validate", &review(create(route(0)))).status, 200);
}

#[test]
fn only_an_authenticated_caller_of_the_engine_routes_sees_the_cache() {
    let authority = Authority::generate();
    let live = saved([stray_service()]);
    let (tls, ca) = (authority.issue("server").flags(), authority.certificate());
    let server =
        Server::start(&format!("{tls} --client-ca={} --live={}", ca.display(), live.path().display()));
    let (known, anonymous) = (authority.client(Some(&authority.issue("client"))), authority.client(None));

    for (path, body) in [
        ("/v1/check", json!({"objects": [rollout(&[20])]})),
        ("/v1/check", json!({"request": create(rollout(&[20]))})),
        ("/v1/gatekeeper", json!({"request": {"keys": [create(rollout(&[20])).to_string()]}})),
    ] {
        let sees_cache = |client: &Arc<ClientConfig>| {
            Connection::open(server.address, Some(client.clone()))
                .post(path, &body)
                .body
                .contains(BAD_SELECTOR)
        };
        assert!(sees_cache(&known) && !sees_cache(&anonymous), "{path}");
    }
}

#[test]
fn a_client_certificate_can_be_required_of_all_but_probes() {
    let (authority, stranger) = (Authority::generate(), Authority::generate());
    let (tls, ca) = (authority.issue("server").flags(), authority.certificate());
    let server = Server::start(&format!("{tls} --client-ca={} --require-client-cert", ca.display()))
        .trusting(&authority);
    let status = |issuer: &Authority| {
        let mut connection =
            Connection::open(server.address, Some(authority.client(Some(&issuer.issue("client")))));
        let body = review(create(route(0))).to_string();
        connection.request("POST", "/validate", body.as_bytes()).ok().map(|reply| reply.status)
    };
    assert_eq!((status(&authority), status(&stranger)), (Some(200), None));
    for path in ["/validate", "/v1/check", "/v1/gatekeeper"] {
        assert_eq!(server.connect().request("POST", path, b"").unwrap().status, 403);
    }
    assert_eq!(server.get("/readyz").status, 200);
}
