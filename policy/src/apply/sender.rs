//! What a caller knows of who sends a manifest.

use crate::model::Object;
use crate::model::deployer::Tool;

#[derive(Clone, Copy, Default)]
pub(crate) struct Sender<'a> {
    /// The name of its field manager.
    pub manager: Option<&'a str>,
    /// Its Application, HelmRelease or Flux Kustomization.
    pub deployer: Option<Object<'a>>,
}

impl Sender<'_> {
    pub(super) fn tool(self) -> Option<Tool> {
        self.manager.and_then(Tool::of_manager).or_else(|| Tool::of_deployer(self.deployer?))
    }
}
