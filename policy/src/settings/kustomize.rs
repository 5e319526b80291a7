//! The settings that tell what kustomize did on the way to the subject.

use serde::Deserialize;

use crate::model::Named;

/// An item of `renames`: an object that a prefix, a suffix or a generator's hash renamed.
#[derive(Debug, Deserialize)]
pub(crate) struct Rename {
    pub kind: String,
    pub from: String,
    pub to: String,
}

impl Rename {
    /// Whether `reference` has the old name. One into another namespace may mean an object of another build.
    pub fn strands(&self, reference: Named) -> bool {
        let home = reference.field.object().namespace().0;
        self.kind == reference.kind.name
            && self.from == reference.name
            && reference.namespace.0.is_none_or(|namespace| home == Some(namespace))
    }
}

/// `base-containers`: a Rollout's containers before a merge patch.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct BaseContainers {
    pub containers: Vec<BaseContainer>,
    pub init_containers: Vec<BaseContainer>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct BaseContainer {
    pub name: String,
    #[serde(default)]
    pub fields: Vec<String>,
}
