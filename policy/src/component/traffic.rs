//! The `traffic` interface.

use super::Component;
use crate::api::traffic::{Decision, Guest, Procedure, Release, Routing, Split};
use crate::api::validate::Reference;
use crate::api::{InvalidInput, Setting};
use crate::settings::spelt_right;
use crate::traffic;

impl Guest for Component {
    fn references(subject: String, settings: Vec<Setting>) -> Result<Vec<Reference>, InvalidInput> {
        traffic::references(&subject, spelt_right(&settings)?)
    }

    fn weights(
        rollout: String,
        related: Vec<String>,
        settings: Vec<Setting>,
    ) -> Result<Decision, InvalidInput> {
        traffic::weights(&rollout, &related, spelt_right(&settings)?)
    }

    fn patches(
        rollout: String,
        related: Vec<String>,
        split: Split,
        settings: Vec<Setting>,
    ) -> Result<Routing, InvalidInput> {
        traffic::patches(&rollout, &related, &split, spelt_right(&settings)?)
    }

    fn plan(subject: String, related: Vec<String>, settings: Vec<Setting>) -> Result<Release, InvalidInput> {
        traffic::plan(&subject, &related, spelt_right(&settings)?)
    }

    fn plan_references(subject: String, settings: Vec<Setting>) -> Result<Vec<Reference>, InvalidInput> {
        traffic::plan_references(&subject, spelt_right(&settings)?)
    }

    fn current_stage(
        subject: String,
        related: Vec<String>,
        settings: Vec<Setting>,
    ) -> Result<Option<u32>, InvalidInput> {
        traffic::current_stage(&subject, &related, spelt_right(&settings)?)
    }

    fn canary(
        phase: String,
        manifests: Vec<String>,
        live: Vec<String>,
        settings: Vec<Setting>,
    ) -> Result<Procedure, InvalidInput> {
        traffic::canary(&phase, &manifests, &live, spelt_right(&settings)?)
    }
}
