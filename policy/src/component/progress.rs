//! The `progress` interface.

use super::Component;
use crate::api::progress::{Condensed, Guest, Observation, Outcome};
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
}
