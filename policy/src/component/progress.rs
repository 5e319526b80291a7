//! The `progress` interface.

use super::Component;
use crate::api::progress::{Condensed, Guest, Observation, Outcome};
use crate::api::{InvalidInput, Setting};
use crate::progress;

impl Guest for Component {
    fn step(
        state: Option<String>,
        observation: Observation,
        settings: Vec<Setting>,
    ) -> Result<Outcome, InvalidInput> {
        progress::step(state.as_deref(), &observation, &settings)
    }

    fn condense(object: String) -> Result<Option<Condensed>, InvalidInput> {
        progress::condense(&object)
    }
}
