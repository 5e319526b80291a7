//! The settings that tell what a cluster runs, and what it lacks.

use serde::{Deserialize, Serialize};

use super::Settings;
use crate::model::{Kind, Namespace, Object};
use crate::releases::ArgoVersion;

pub(crate) const INSTALLED: &str = "installed-controllers";

/// A controller with `--instance-id` serves only the objects that have this label, and one without it the rest.
const INSTANCE_LABEL: &str = "argo-rollouts.argoproj.io/controller-instance-id";

/// `absent-objects`.
#[derive(Debug, Default, Deserialize)]
pub(crate) struct Absent(Vec<AbsentObject>);

#[derive(Debug, Deserialize)]
struct AbsentObject {
    group: String,
    kind: String,
    namespace: Option<String>,
    name: String,
}

impl Absent {
    pub fn has(&self, kind: Kind, namespace: Namespace, name: &str) -> bool {
        self.0.iter().any(|absent| {
            absent.name == name
                && kind.is(Kind::new(&absent.group, &absent.kind))
                && absent.namespace.as_deref().is_none_or(|own| namespace.0 == Some(own))
        })
    }
}

/// An item of `installed-controllers`.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Installation {
    pub product: Product,
    pub version: Option<String>,
    /// The one namespace that it watches.
    pub only_in: Option<String>,
    pub instance: Option<String>,
    pub plugins: Option<Plugins>,
    /// Flagger's `-selector-labels`.
    pub selector_labels: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub(crate) enum Product {
    #[default]
    ArgoRollouts,
    Flagger,
}

/// Each registered plugin: the key of the ConfigMap that lists it, and its name.
pub(crate) type Plugins = Vec<(String, String)>;

impl Installation {
    fn serves(&self, subject: Object) -> bool {
        Namespace(self.only_in.as_deref()).may_be(subject.namespace())
            && (self.product == Product::Flagger
                || self.instance.as_deref() == subject.label(INSTANCE_LABEL).text())
    }
}

impl Settings<'_> {
    /// Narrows the installations to those that serve `subject`, and takes the release of Argo Rollouts from them.
    pub fn for_subject(mut self, subject: Object) -> Self {
        // Such as a template, which is read by whichever controller serves its caller.
        let of_any = self.newest_argo();
        self.installations.retain(|installation| installation.serves(subject));
        if let Some(found) = self.newest_argo().or(of_any).filter(|_| !self.knows_argo) {
            (self.argo, self.knows_argo) = (Some(found), true);
        }
        self
    }

    pub fn installations_of(&self, product: Product) -> impl Iterator<Item = &Installation> {
        self.installations.iter().filter(move |installation| installation.product == product)
    }

    fn newest_argo(&self) -> Option<ArgoVersion> {
        let versions =
            self.installations_of(Product::ArgoRollouts).filter_map(|argo| argo.version.as_deref());
        versions.filter_map(|version| ArgoVersion::parse(version).ok()?).max()
    }
}
