//! Controllers that undo each other's work.

mod rival;
mod synced;
mod writes;

mod autoscaler_without_requests;
mod autoscaler_wrong_target;
mod flux_reverts;
mod overlapping_selectors;
mod replace_sync;
mod self_heal_replicas;
mod self_heal_routing;
mod several_autoscalers;
mod shared_route;
mod sync_drops_weights;
mod workload_ref_runs_pods;

use super::family::{Family, register};
use super::prelude::*;
use crate::model::autoscaler::Autoscaler;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        autoscaler_without_requests,
        autoscaler_wrong_target,
        flux_reverts,
        overlapping_selectors,
        replace_sync,
        self_heal_replicas,
        self_heal_routing,
        several_autoscalers,
        shared_route,
        sync_drops_weights,
        workload_ref_runs_pods
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    subject.is(Kind::ROLLOUT) || subject.is(Kind::DEPLOYMENT)
}

impl<'a> Context<'a> {
    /// Every related autoscaler, but for those that KEDA runs on behalf of another.
    pub(super) fn autoscalers(&self) -> Vec<Autoscaler<'a>> {
        let all: Vec<_> =
            Autoscaler::KINDS.into_iter().flat_map(|kind| self.related(kind)).map(Autoscaler).collect();
        all.iter().copied().filter(|scaler| !all.iter().any(|other| scaler.works_for(*other))).collect()
    }

    fn autoscalers_of(&self, workload: Object) -> Vec<Autoscaler<'a>> {
        let mut scalers = self.autoscalers();
        scalers.retain(|scaler| scaler.scales(workload.kind(), workload.namespace(), workload.name()));
        scalers
    }
}
