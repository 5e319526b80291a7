//! Controllers that undo each other's work.

mod self_heal;

family! {
    concerns: |subject, _| subject.is(Kind::ROLLOUT) || subject.is(Kind::DEPLOYMENT);
    autoscaler_without_requests,
    autoscaler_wrong_target,
    overlapping_selectors,
    self_heal_replicas,
    self_heal_routing,
    several_autoscalers,
    shared_route,
    workload_ref_runs_pods,
}

use super::Context;
use crate::model::Kind;
use crate::model::Object;
use crate::model::autoscaler::Autoscaler;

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
