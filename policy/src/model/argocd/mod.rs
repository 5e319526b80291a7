//! Argo CD's `Application`: which objects it syncs, and which of their fields it puts back.

mod ignore;
mod jq;
mod owner;
mod sync;

pub use ignore::Coverage;
pub use owner::owner_of;
pub use sync::SyncOptions;

use super::{Kind, Node, Object};

pub const APPLICATION_SET: Kind<'static> = Kind::new("argoproj.io", "ApplicationSet");

/// The ConfigMap with the settings of all Applications.
pub const SETTINGS_NAME: &str = "argocd-cm";
/// The ConfigMap with the flags of Argo CD's own programs.
pub const PARAMETERS_NAME: &str = "argocd-cmd-params-cm";

/// An Application, or the template from which an ApplicationSet makes them.
#[derive(Clone, Copy, Debug)]
pub struct Application<'a> {
    pub object: Object<'a>,
    metadata: Node<'a>,
    spec: Node<'a>,
}

impl<'a> Application<'a> {
    pub const KINDS: [Kind<'static>; 2] = [Kind::APPLICATION, APPLICATION_SET];

    pub fn of(object: Object<'a>) -> Option<Self> {
        let root = match object.kind() {
            Kind::APPLICATION => object.root(),
            // A patch can change anything in the template.
            APPLICATION_SET if !object.at("spec.templatePatch").exists() => object.at("spec.template"),
            _ => return None,
        };
        Some(Self { object, metadata: root.get("metadata"), spec: root.get("spec") })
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

    fn sources(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.spec.get("source").present().into_iter().chain(self.spec.get("sources").items())
    }
}
