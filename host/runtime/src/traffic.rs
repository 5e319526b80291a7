//! Traffic weights and replica counts: now, for a whole release, and for a pipeline.

use rollguard_component::bindings::interfaces;
use rollguard_component::bindings::interfaces::traffic::Guest;

use crate::validate::Reference;
use crate::{Error, Policy, Setting};

pub use interfaces::traffic::{
    Action, Decision, Outcome, Patch, Procedure, Release, Routing, Share, Side, Split, Stage,
};

impl Policy {
    /// The objects that the other traffic calls read beside `subject`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if `subject` is not a JSON object.
    pub fn traffic_references(&self, subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_references(store, subject, settings))??)
    }

    /// The split and the replica counts that are right for a Rollout at this moment, given its
    /// ReplicaSets and Experiment. The setting `canary-weight` chooses the weight instead.
    ///
    /// ```
    /// # use rollguard_runtime as rollguard;
    /// let rollout = r#"{
    ///     "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "checkout"},
    ///     "spec": {"replicas": 4, "strategy": {"canary": {"trafficRouting": {"smi": {}}}}}
    /// }"#;
    /// let decision = rollguard::Policy::new()?.weights(rollout, &[], &[])?;
    /// assert_eq!((decision.split.canary, decision.split.stable), (0, 100));
    /// # Ok::<(), rollguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if `rollout` is not a Rollout, or a count or weight is not a number.
    pub fn weights(
        &self,
        rollout: &str,
        related: &[String],
        settings: &[Setting],
    ) -> Result<Decision, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_weights(store, rollout, related, settings))??)
    }

    /// The JSON Patches that give `split` to the routes that a Rollout owns among `related`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if `rollout` is not a Rollout, or the weights do not make `split.max`.
    pub fn patches(
        &self,
        rollout: &str,
        related: &[String],
        split: &Split,
        settings: &[Setting],
    ) -> Result<Routing, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_patches(store, rollout, related, split, settings))??)
    }

    /// The next release of a Rollout or a Flagger Canary, stage by stage. The setting `replicas`
    /// plans for another number of pods.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if `subject` is of another kind, a count or weight is not a number, or
    /// its controller will reject it.
    pub fn plan(&self, subject: &str, related: &[String], settings: &[Setting]) -> Result<Release, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_plan(store, subject, related, settings))??)
    }

    /// The objects that [`plan`](Self::plan) and [`current_stage`](Self::current_stage) read beside
    /// `subject`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if `subject` is not a JSON object.
    pub fn plan_references(&self, subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_plan_references(store, subject, settings))??)
    }

    /// The index in the plan's stages that a release under way has reached. The live version is
    /// `subject` or among `related`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if `subject` is of another kind, or a count or weight is not a number.
    pub fn current_stage(
        &self,
        subject: &str,
        related: &[String],
        settings: &[Setting],
    ) -> Result<Option<u32>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_current_stage(store, subject, related, settings))??)
    }

    /// What a pipeline with plain Deployments must do to `deploy`, `promote` or `reject` a canary.
    ///
    /// `deploy` needs the setting `percentage`, and takes `router`, `baseline`, `canary-replicas`
    /// and `smi-version`. `promote` refuses a canary that is not healthy, unless `promote-unhealthy` is
    /// `true`. The phase `status` has only a `wait` for each such canary.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if a setting is bad, or the phase cannot be done safely.
    pub fn canary(
        &self,
        phase: &str,
        manifests: &[String],
        live: &[String],
        settings: &[Setting],
    ) -> Result<Procedure, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_canary(store, phase, manifests, live, settings))??)
    }
}
