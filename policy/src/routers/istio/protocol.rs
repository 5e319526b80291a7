//! The lists of routes in a VirtualService, and how a Rollout selects from each.

use std::fmt;

use crate::collect::Collect;
use crate::model::Node;
use crate::routers::Route;

/// The three lists of routes in a VirtualService.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Http,
    Tls,
    Tcp,
}

impl Protocol {
    pub const ALL: [Self; 3] = [Self::Http, Self::Tls, Self::Tcp];

    /// Its key in a VirtualService's `spec`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Http => "http",
            Self::Tls => "tls",
            Self::Tcp => "tcp",
        }
    }

    /// The key under which a Rollout lists such routes.
    pub fn list_key(self) -> &'static str {
        match self {
            Self::Http => "routes",
            Self::Tls => "tlsRoutes",
            Self::Tcp => "tcpRoutes",
        }
    }

    pub fn holds(self, route: &Route) -> bool {
        route.node.parent().key() == Some(self.key())
    }

    /// What an entry of the Rollout's list asks for. It selects the routes with the same [`Self::identity`].
    pub fn wanted_by(self, selector: Node) -> String {
        match self {
            Self::Http => selector.str().unwrap_or_default().to_owned(),
            _ => self.describe(
                selector.get("port").int().unwrap_or(0),
                selector.get("sniHosts").items().collect(),
            ),
        }
    }

    /// An http route's name, or the port and all SNI hosts that another route matches. A route that
    /// matches several ports cannot be selected.
    pub fn identity(self, route: Node) -> Option<String> {
        if self == Self::Http {
            return Some(route.get("name").str().unwrap_or_default().to_owned());
        }
        let matches = route.get("match").items();
        let mut ports = matches.clone().map(|condition| condition.get("port").int().unwrap_or(0));
        let port = ports.next().unwrap_or(0);
        let hosts = matches.flat_map(|condition| condition.get("sniHosts").items());
        ports.all(|other| other == port).then(|| self.describe(port, hosts.collect()))
    }

    fn describe(self, port: i64, hosts: Vec<Node>) -> String {
        let hosts = hosts.into_iter().filter_map(Node::str).into_set();
        let port = (port != 0).then(|| format!("port: {port}"));
        let hosts = (self == Self::Tls).then(|| format!("sniHosts: [{}]", Vec::from_iter(hosts).join(", ")));
        format!("{{{}}}", Vec::from_iter(port.into_iter().chain(hosts)).join(", "))
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.key())
    }
}
