//! Argo CD's `Application`: which objects it syncs, and which of their fields it puts back.

mod ignore;
mod jq;
mod owner;

pub use ignore::Coverage;
pub use owner::owner_of;

use super::{Kind, Node, Object};

pub const APPLICATION_SET: Kind<'static> = Kind::new("argoproj.io", "ApplicationSet");

/// The ConfigMap with the settings of all Applications.
pub const SETTINGS_NAME: &str = "argocd-cm";

/// An Application, or the template from which an ApplicationSet makes them.
#[derive(Clone, Copy, Debug)]
pub struct Application<'a> {
    pub object: Object<'a>,
    spec: Node<'a>,
}

impl<'a> Application<'a> {
    pub const KINDS: [Kind<'static>; 2] = [Kind::APPLICATION, APPLICATION_SET];

    pub fn of(object: Object<'a>) -> Option<Self> {
        let spec = match object.kind() {
            Kind::APPLICATION => object.spec(),
            // A patch can change anything in the template.
            APPLICATION_SET if !object.at("spec.templatePatch").exists() => object.at("spec.template.spec"),
            _ => return None,
        };
        Some(Self { object, spec })
    }

    pub fn destination_namespace(self) -> Option<&'a str> {
        self.spec.at("destination.namespace").text()
    }

    /// The `selfHeal` field, if that is on.
    pub fn self_heal(self) -> Option<Node<'a>> {
        let automated = self.spec.at("syncPolicy.automated");
        let is_enabled = automated.get("enabled").bool() != Some(false);
        Some(automated.get("selfHeal")).filter(|field| is_enabled && field.is_true())
    }

    /// Whether a sync option such as `ServerSideApply` is on, for all objects or by this one's annotation.
    pub fn has_sync_option(self, name: &str, object: Object) -> bool {
        let own = object.annotation("argocd.argoproj.io/sync-options").str().unwrap_or_default().split(',');
        let shared = self.spec.at("syncPolicy.syncOptions").items().filter_map(Node::str);
        let value = |option: &str| Some(option.trim().strip_prefix(name)?.strip_prefix('=')? == "true");
        own.filter_map(value).chain(shared.filter_map(value)).next().unwrap_or(false)
    }

    fn sources(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.spec.get("source").present().into_iter().chain(self.spec.get("sources").items())
    }
}
