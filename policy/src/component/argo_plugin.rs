//! The `argo-plugin` interface.

use super::Component;
use crate::api::argo_plugin::{Changes, Guest, Measurement, Order};
use crate::api::progress::Observation;
use crate::api::validate::Reference;
use crate::api::{InvalidInput, Setting};
use crate::argo_plugin;
use crate::settings::spelt_right;

impl Guest for Component {
    fn references(
        rollout: String,
        order: Order,
        settings: Vec<Setting>,
    ) -> Result<Vec<Reference>, InvalidInput> {
        spelt_right(&settings)?;
        argo_plugin::references(&rollout, &order)
    }

    fn carry_out(
        rollout: String,
        related: Vec<String>,
        order: Order,
        settings: Vec<Setting>,
    ) -> Result<Changes, InvalidInput> {
        spelt_right(&settings)?;
        argo_plugin::carry_out(&rollout, &related, &order)
    }

    fn measure(
        state: Option<String>,
        observation: Observation,
        revision: String,
    ) -> Result<Measurement, InvalidInput> {
        argo_plugin::measure(state.as_deref(), &observation, &revision)
    }
}
