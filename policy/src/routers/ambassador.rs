//! Ambassador: the weight is in a copy of each stable Mapping.

use crate::model::{Kind, Object};

pub const MAPPING: Kind = Kind::new("getambassador.io", "Mapping");

/// The name of the copy that the controller makes of a stable Mapping.
pub fn canary_mapping_name(stable_mapping: &str) -> String {
    super::nginx::canary_name(stable_mapping)
}

/// The Service in a Mapping's `[scheme://]name[.namespace][:port]`.
pub fn service_name(mapping: Object<'_>) -> Option<&str> {
    let address = mapping.at("spec.service").text()?;
    address.split_once("://").map_or(address, |(_, rest)| rest).split(['.', ':']).next()
}
