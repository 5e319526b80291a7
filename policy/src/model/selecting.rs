//! The kinds, other than Services, that act on the pods that they select.

use super::{Kind, Node, Object, Resource};

pub struct Selecting {
    pub resource: Resource,
    selector: &'static str,
    /// What becomes of pods that it misses.
    pub if_missed: &'static str,
}

const fn kind(
    kind: Kind<'static>,
    plural: &'static str,
    selector: &'static str,
    if_missed: &'static str,
) -> Selecting {
    Selecting { resource: Resource { kind, plural }, selector, if_missed }
}

const fn of_istio(name: &'static str, plural: &'static str) -> Selecting {
    kind(Kind::new("security.istio.io", name), plural, "spec.selector", "it will not apply to them")
}

pub const KINDS: &[Selecting] = &[
    kind(
        Kind::DISRUPTION_BUDGET,
        "poddisruptionbudgets",
        "spec.selector",
        "a drain may evict them all at once",
    ),
    kind(Kind::NETWORK_POLICY, "networkpolicies", "spec.podSelector", "it will not apply to them"),
    kind(
        Kind::new("monitoring.coreos.com", "PodMonitor"),
        "podmonitors",
        "spec.selector",
        "they will not be scraped",
    ),
    of_istio("AuthorizationPolicy", "authorizationpolicies"),
    of_istio("PeerAuthentication", "peerauthentications"),
    of_istio("RequestAuthentication", "requestauthentications"),
];

impl Selecting {
    pub fn selector<'a>(&self, object: Object<'a>) -> Option<Node<'a>> {
        object.at(self.selector).present()
    }
}

/// The selectors by which a NetworkPolicy lets in, or lets out to, pods of its own namespace.
pub fn peers(policy: Object<'_>) -> impl Iterator<Item = Node<'_>> {
    let of =
        move |(rules, peers)| policy.spec().get(rules).items().flat_map(move |rule| rule.get(peers).items());
    let peers = [("ingress", "from"), ("egress", "to")].into_iter().flat_map(of);
    peers
        .filter(|peer| !peer.get("namespaceSelector").exists())
        .filter_map(|peer| peer.get("podSelector").present())
}
