//! Istio: weights in VirtualServices, between two hosts or two subsets of a DestinationRule.

mod name;
mod protocol;
mod resources;
mod router;
mod settings;

pub use name::VirtualServiceName;
pub use protocol::Protocol;
pub use resources::{destination_hosts, takes_everything};
pub use settings::Istio;

use super::prelude::*;

pub const ISTIO: &Profile = &Profile {
    name: "Istio",
    key: Key::BuiltIn(field("istio", SETTINGS)),
    kinds: resources::KINDS,
    features: &[
        (Feature::HeaderRoutes, Behaviour::IstioHeaderRoutes),
        (Feature::MirrorRoutes, Behaviour::IstioMirrorRoutes),
        (Feature::PingPong, Behaviour::IstioPingPong),
        (Feature::ExperimentWeights, Behaviour::IstioExperimentWeights),
    ],
    read: |settings| Rc::new(Istio::new(settings)),
};

/// rollguard's own router plugin, which takes the same settings.
pub const PLUGIN: &Profile =
    &Profile { name: "Istio", key: Key::Plugin(PLUGIN_NAME), features: &[], ..*ISTIO };
pub const PLUGIN_NAME: &str = "rollguard/istio";

/// Whether `profile` is either way to route with Istio.
pub fn is_istio(profile: &Profile) -> bool {
    profile == ISTIO || profile == PLUGIN
}

pub const SETTINGS: Shape = Struct(&[
    field("virtualService", VIRTUAL_SERVICE),
    field("virtualServices", List(&VIRTUAL_SERVICE)).since(1, 1),
    field("destinationRule", DESTINATION_RULE),
]);
const VIRTUAL_SERVICE: Shape = Struct(&[
    required("name", Text),
    field("routes", TEXTS),
    field("tcpRoutes", List(&Struct(&[field("port", Int64)]))).since(1, 4),
    field("tlsRoutes", List(&Struct(&[field("port", Int64), field("sniHosts", TEXTS)]))).since(1, 1),
]);
const DESTINATION_RULE: Shape = Struct(&[
    required("name", Text),
    required("canarySubsetName", Text),
    required("stableSubsetName", Text),
    field("additionalSubsetNames", TEXTS).since(1, 9),
]);
