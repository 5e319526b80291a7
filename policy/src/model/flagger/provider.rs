//! The meshes and ingress controllers that Flagger drives, and what it can do with each.

use crate::model::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Apisix,
    AppMesh,
    Contour,
    GatewayApi,
    Gloo,
    Istio,
    Knative,
    Kubernetes,
    Kuma,
    Nginx,
    Skipper,
    /// Linkerd, Open Service Mesh or another mesh that reads TrafficSplits.
    Smi,
    Traefik,
}

impl Provider {
    /// Every value of `spec.provider`.
    pub const NAMES: &[(&str, Self)] = &[
        ("apisix", Self::Apisix),
        ("appmesh", Self::AppMesh),
        ("appmesh:v1beta2", Self::AppMesh),
        ("contour", Self::Contour),
        ("gatewayapi:v1", Self::GatewayApi),
        ("gatewayapi:v1beta1", Self::GatewayApi),
        ("gloo", Self::Gloo),
        ("istio", Self::Istio),
        ("knative", Self::Knative),
        ("kubernetes", Self::Kubernetes),
        ("kuma", Self::Kuma),
        ("linkerd", Self::Smi),
        ("nginx", Self::Nginx),
        ("osm", Self::Smi),
        ("skipper", Self::Skipper),
        ("smi:v1alpha1", Self::Smi),
        ("smi:v1alpha2", Self::Smi),
        ("smi:v1alpha3", Self::Smi),
        ("traefik", Self::Traefik),
    ];

    /// The controller also takes a mesh or namespace after the name of some, as in `smi:v1alpha2:osm`.
    pub fn named(name: &str) -> Option<Self> {
        let is_named = |known: &str, provider| match name.strip_prefix(known) {
            Some(rest) => {
                rest.is_empty()
                    || rest.starts_with(':') && (provider == Self::Gloo || known.starts_with("smi"))
            }
            None => false,
        };
        Self::NAMES.iter().find(|(known, provider)| is_named(known, *provider)).map(|(_, provider)| *provider)
    }

    /// Whether it can send only the requests that match some headers to the canary.
    pub fn can_match_requests(self) -> bool {
        matches!(
            self,
            Self::AppMesh | Self::Contour | Self::GatewayApi | Self::Gloo | Self::Istio | Self::Nginx
        )
    }

    /// The kind of route that can lead past its split. An ingress controller with a sidecar does go through a
    /// mesh's split, so an Ingress counts only where it is the router.
    pub fn route_kind(self) -> Option<Kind<'static>> {
        match self {
            Self::Istio => Some(Kind::VIRTUAL_SERVICE),
            Self::GatewayApi => Some(Kind::HTTP_ROUTE),
            Self::Nginx => Some(Kind::INGRESS),
            _ => None,
        }
    }

    pub fn can_mirror(self) -> bool {
        matches!(self, Self::GatewayApi | Self::Istio)
    }

    pub fn can_pin_sessions(self) -> bool {
        matches!(self, Self::GatewayApi | Self::Istio)
    }
}
