//! The objects that the `istio/` rules start from.

use std::rc::Rc;

use crate::routers::istio::{Istio, Protocol, is_istio};
use crate::routers::{Route, Weighted};
use crate::rules::prelude::*;

/// A Rollout that uses Istio, with those of its objects that were given.
pub(in crate::rules) struct View<'a> {
    pub istio: Istio<'a>,
    pub virtual_services: Vec<Weighted<'a>>,
    pub destination_rule: Option<Object<'a>>,
}

impl<'a> View<'a> {
    pub fn of(subject: Object<'a>, cx: &mut Context<'a>) -> Option<Rc<Self>> {
        if cx.shared.istio.is_none() {
            let istio = Istio::of(Canary::of(subject)?)?;
            let weighted = cx.weighted_objects();
            let virtual_services =
                weighted.iter().filter(|of| is_istio(of.router.profile)).cloned().collect();
            let destination_rule = istio.destination_rule().and_then(|named| cx.given.find_named(named));
            cx.shared.istio = Some(Rc::new(Self { istio, virtual_services, destination_rule }));
        }
        cx.shared.istio.clone()
    }

    /// For a fault that is the doing of Argo Rollouts' own router, and that the plugin does not have.
    pub fn of_built_in(subject: Object<'a>, cx: &mut Context<'a>) -> Option<Rc<Self>> {
        Self::of(subject, cx).filter(|view| !view.istio.is_plugin())
    }

    pub fn owned_routes(&self) -> impl Iterator<Item = &Route<'a>> {
        self.virtual_services.iter().flat_map(Weighted::owned)
    }

    /// The routes among which Argo Rollouts picks one for itself, because the Rollout lists none.
    pub fn candidates<'w>(
        &self,
        service: &'w Weighted<'a>,
        protocol: Protocol,
        cx: &Context,
    ) -> Vec<&'w Route<'a>> {
        if !cx.argo_has(reading_of(protocol)) || !self.istio.selectors(service.object, protocol).is_empty() {
            return Vec::new();
        }
        service.routes.iter().filter(|route| protocol.holds(route) && !self.istio.is_managed(route)).collect()
    }
}

/// The behaviour by which the controller looks at routes of this protocol.
pub(super) fn reading_of(protocol: Protocol) -> Behaviour {
    match protocol {
        Protocol::Http => Behaviour::IstioHttpRoutes,
        Protocol::Tls => Behaviour::IstioTlsRoutes,
        Protocol::Tcp => Behaviour::IstioTcpRoutes,
    }
}
