//! The ways by which a route of any common kind reaches a Service.

use super::{Host, ingress};
use crate::model::{Kind, Namespace, Node, Object};
use crate::routers::{gateway, istio};

/// Lists the fields of an object that each name a Service.
type ServiceFields = for<'a> fn(Object<'a>) -> Vec<Node<'a>>;

const KINDS: [(Kind, ServiceFields); 4] = [
    (Kind::INGRESS, |ingress| ingress::Ingress(ingress).services().collect()),
    (Kind::VIRTUAL_SERVICE, istio::destination_hosts),
    (Kind::HTTP_ROUTE, gateway::backend_names),
    (Kind::GRPC_ROUTE, gateway::backend_names),
];

/// One backend.
#[derive(Clone, Copy)]
pub struct Entrance<'a> {
    pub field: Node<'a>,
    pub service: &'a str,
    pub namespace: Namespace<'a>,
}

impl<'a> Entrance<'a> {
    pub fn kinds() -> impl Iterator<Item = Kind<'static>> {
        KINDS.into_iter().map(|(kind, _)| kind)
    }

    /// The field with the name of each backend.
    pub fn fields(route: Object<'a>) -> Vec<Node<'a>> {
        KINDS.into_iter().find(|(kind, _)| route.is(*kind)).map_or(Vec::new(), |(_, list)| list(route))
    }

    pub fn all(route: Object<'a>) -> impl Iterator<Item = Self> {
        Self::fields(route).into_iter().filter_map(|field| {
            let (service, namespace) = Host::of(field).service()?;
            Some(Self {
                field,
                service,
                namespace: namespace.unless_named_by(field.parent().get("namespace")),
            })
        })
    }

    pub fn leads_to(self, service: &str, namespace: Namespace) -> bool {
        self.service == service && self.namespace.may_be(namespace)
    }
}
