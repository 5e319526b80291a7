//! The `Ingress`, which both NGINX and ALB route through.

use super::WeightList;
use crate::collect::Collect;
use crate::model::{Kind, Node, Object};
use crate::references::Needs;
use crate::routers::{RoutingKind, alb, nginx};

pub const KIND: RoutingKind =
    RoutingKind::new(Kind::INGRESS, "ingresses").with_needs(needs).with_weights(weights);

#[derive(Clone, Copy, Debug)]
pub struct Ingress<'a>(pub Object<'a>);

/// The `backend` of a path, in the `v1` or the `v1beta1` layout.
#[derive(Clone, Copy, Debug)]
pub struct IngressBackend<'a>(pub Node<'a>);

impl<'a> Ingress<'a> {
    /// The field that names its class.
    pub fn class(self) -> Node<'a> {
        let annotation = self.0.annotation("kubernetes.io/ingress.class");
        annotation.present().unwrap_or(self.0.at("spec.ingressClassName"))
    }

    pub fn rules(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.0.at("spec.rules").items()
    }

    /// The backend of every path, in order.
    pub fn backends(self) -> impl Iterator<Item = IngressBackend<'a>> + Clone {
        self.rules()
            .flat_map(|rule| rule.at("http.paths").items())
            .map(|path| IngressBackend(path.get("backend")))
    }

    /// The backends that name this Service or ALB action.
    pub fn backends_to(self, service: &'a str) -> impl Iterator<Item = IngressBackend<'a>> + Clone {
        self.backends().filter(move |backend| backend.service().text() == Some(service))
    }

    pub fn rules_without_http(self) -> impl Iterator<Item = Node<'a>> {
        self.rules().filter(|rule| !rule.get("http").exists())
    }

    /// The `resource` of each path that has one instead of a Service.
    pub fn resource_backends(self) -> impl Iterator<Item = Node<'a>> {
        self.backends().filter_map(|backend| backend.0.get("resource").present())
    }

    pub fn default_backend(self) -> IngressBackend<'a> {
        IngressBackend(self.0.at("spec.backend").present().unwrap_or(self.0.at("spec.defaultBackend")))
    }

    /// The fields that name a Service, the default backend's included.
    pub fn services(self) -> impl Iterator<Item = Node<'a>> {
        let backends = self.backends().chain([self.default_backend()]);
        backends.map(IngressBackend::service).filter(|name| name.text().is_some())
    }
}

impl<'a> IngressBackend<'a> {
    /// The field with the Service's name.
    pub fn service(self) -> Node<'a> {
        self.0.get("serviceName").present().unwrap_or(self.0.at("service.name"))
    }

    /// The field with the port's number or name.
    pub fn port(self) -> Node<'a> {
        let named = self.0.get("servicePort").present().or(self.0.at("service.port.name").present());
        named.unwrap_or(self.0.at("service.port.number"))
    }

    /// The `host` of the rule that it is part of; empty for every host.
    pub fn host(self) -> &'a str {
        let path = self.0.parent();
        let rule = path.parent().parent().parent();
        rule.get("host").str().unwrap_or_default()
    }
}

/// `class`, unless the settings have a prefix of their own, which is how a Rollout drives a controller
/// that imitates the usual one.
pub fn class_unless_imitated(settings: Node, class: &'static str) -> Option<&'static str> {
    (!settings.get("annotationPrefix").exists()).then_some(class)
}

fn needs<'a>(object: Object<'a>, needs: &mut Needs<'a>) {
    let (ingress, namespace) = (Ingress(object), object.namespace());
    for name in ingress.services().filter_map(Node::text).into_set() {
        needs.named(Kind::SERVICE, namespace, name);
    }
    // The name of an ALB action means nothing outside its Ingress, so two Rollouts may share one.
    if ingress.backends().any(|backend| backend.port().text() == Some(alb::USE_ANNOTATION)) {
        needs.referring_to(Kind::ROLLOUT, namespace, (Kind::INGRESS, namespace, object.name()));
    }
}

fn weights(ingress: Object<'_>) -> Vec<WeightList<'_>> {
    let list =
        |(key, value)| alb::annotated_weights(key, value).or_else(|| nginx::annotated_weights(key, value));
    ingress.at("metadata.annotations").fields().filter_map(list).collect()
}
