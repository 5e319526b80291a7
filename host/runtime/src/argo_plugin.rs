//! What a router or a metric inside a controller is to do.

use rollguard_component::bindings::interfaces;
use rollguard_component::bindings::interfaces::argo_plugin::Guest;

use crate::progress::Observation;
use crate::validate::Reference;
use crate::{Error, Policy, Setting};

pub use interfaces::argo_plugin::{Changes, Destination, Measurement, Order};

impl Policy {
    /// The objects that [`carry_out`](Self::carry_out) reads for this order.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if the order is not known, or the Rollout has no settings for Istio.
    pub fn order_references(
        &self,
        rollout: &str,
        order: &Order,
        settings: &[Setting],
    ) -> Result<Vec<Reference>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_references(store, rollout, order, settings))??)
    }

    /// The patches that carry out one call of a controller to its router.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] also if an object is missing, or lacks the Rollout's route.
    pub fn carry_out(
        &self,
        rollout: &str,
        related: &[String],
        order: &Order,
        settings: &[Setting],
    ) -> Result<Changes, Error> {
        Ok(self
            .call(|guest: &Guest, store| guest.call_carry_out(store, rollout, related, order, settings))??)
    }

    /// Whether the background analysis of the pod hash `revision` must abort the release.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if the observation cannot be read.
    pub fn measure(
        &self,
        state: Option<&str>,
        observation: &Observation,
        revision: &str,
    ) -> Result<Measurement, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_measure(store, state, observation, revision))??)
    }
}
