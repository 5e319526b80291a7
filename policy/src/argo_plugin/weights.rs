//! The weights of the Rollout's routes.

use crate::api::argo_plugin::Order;
use crate::api::traffic::Share;
use crate::model::Object;
use crate::routers::istio::{Istio, Protocol};
use crate::routers::{Operations, Router};
use crate::traffic::number::bounded;
use crate::traffic::split::{Split, Total};

pub(super) fn set<'a>(
    istio: &Istio<'a>,
    service: Object<'a>,
    order: &Order,
    operations: &mut Operations,
) -> Result<(), String> {
    for protocol in Protocol::ALL {
        let list = service.spec().get(protocol.key());
        let mut wanted =
            istio.selectors(service, protocol).into_iter().map(|selector| protocol.wanted_by(selector));
        let is_absent =
            |wanted: &String| list.items().all(|route| protocol.identity(route).as_ref() != Some(wanted));
        if let Some(absent) = wanted.find(is_absent).filter(|_| list.exists()) {
            return Err(format!("it has no {protocol} route `{absent}`"));
        }
    }
    let total = Total::new(bounded(istio.canary.max_traffic_weight())).unwrap_or(Total::PERCENT);
    let shares = order
        .additional
        .iter()
        .map(|to| Share { name: to.service.clone(), weight: bounded(to.weight.into()) });
    let split = Split::new(total, bounded(order.weight.into())).with_additional(&Vec::from_iter(shares));
    istio.patch(service, &split, operations)
}
