//! The `progress` interface.

use super::Component;
use crate::api::progress::{Account, Condensed, Guest, Observation, Outcome, Ruling};
use crate::api::validate::Reference;
use crate::api::{InvalidInput, Setting};
use crate::progress;
use crate::settings::spelt_right;

impl Guest for Component {
    fn step(
        state: Option<String>,
        observation: Observation,
        settings: Vec<Setting>,
    ) -> Result<Outcome, InvalidInput> {
        progress::step(state.as_deref(), &observation, spelt_right(&settings)?)
    }

    fn condense(object: String) -> Result<Option<Condensed>, InvalidInput> {
        progress::condense(&object)
    }

    fn references(subject: String, settings: Vec<Setting>) -> Result<Vec<Reference>, InvalidInput> {
        progress::references(&subject, spelt_right(&settings)?)
    }

    fn gate(
        state: Option<String>,
        observation: Observation,
        settings: Vec<Setting>,
    ) -> Result<Ruling, InvalidInput> {
        progress::gate(state.as_deref(), &observation, spelt_right(&settings)?)
    }

    fn explain_references(subject: String, settings: Vec<Setting>) -> Result<Vec<Reference>, InvalidInput> {
        progress::explain_references(&subject, spelt_right(&settings)?)
    }

    fn explain(
        state: Option<String>,
        observation: Observation,
        settings: Vec<Setting>,
    ) -> Result<Account, InvalidInput> {
        progress::explain(state.as_deref(), &observation, spelt_right(&settings)?)
    }
}
