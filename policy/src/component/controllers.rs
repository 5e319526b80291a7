//! The `controllers` interface.

use super::Component;
use crate::api::controllers::{ArgoRelease, Guest, InstalledControllers, Search};
use crate::api::{InvalidInput, Setting};
use crate::controllers;
use crate::settings::spelt_right;

impl Guest for Component {
    fn release(version: String) -> Result<Option<ArgoRelease>, InvalidInput> {
        controllers::release(&version)
    }

    fn searches() -> Vec<Search> {
        controllers::searches()
    }

    fn installed(found: Vec<String>, settings: Vec<Setting>) -> Result<InstalledControllers, InvalidInput> {
        controllers::installed(&found, spelt_right(&settings)?)
    }
}
