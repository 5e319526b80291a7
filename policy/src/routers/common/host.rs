//! Host names as Istio reads them.

use crate::model::{Namespace, Node};

/// A destination's or DestinationRule's `host`.
///
/// Istio does not search as DNS does. It completes a name without dots in the namespace of the
/// object that holds it, and takes any other name as complete.
#[derive(Clone, Copy, Debug)]
pub enum Host<'a> {
    /// `checkout`, or `checkout.shop.svc.cluster.local`.
    Service { name: &'a str, namespace: Namespace<'a> },
    /// `checkout.shop` or `checkout.shop.svc`, which DNS would find and Istio does not.
    Partial { name: &'a str, namespace: &'a str },
    /// A wildcard, or a name that only a ServiceEntry can give a meaning.
    Other,
}

impl<'a> Host<'a> {
    pub fn of(field: Node<'a>) -> Self {
        let Some(text) = field.text().filter(|text| !text.contains('*')) else { return Self::Other };
        let mut labels = text.split('.');
        let name = labels.next().unwrap_or_default();
        match (labels.next(), labels.next(), labels.next()) {
            (None, ..) => Self::Service { name, namespace: field.object().namespace() },
            (Some(namespace), None | Some("svc"), None) => Self::Partial { name, namespace },
            (Some(namespace), Some("svc"), _) => {
                Self::Service { name, namespace: Namespace(Some(namespace)) }
            }
            _ => Self::Other,
        }
    }

    /// The name and namespace of the Service that Istio takes it for.
    pub fn service(self) -> Option<(&'a str, Namespace<'a>)> {
        match self {
            Self::Service { name, namespace } => Some((name, namespace)),
            _ => None,
        }
    }

    /// All that Argo Rollouts reads of a host.
    pub fn first_label(field: Node<'a>) -> Option<&'a str> {
        field.text()?.split('.').next()
    }
}
