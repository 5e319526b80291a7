//! The controllers that set a workload's size.

use super::writes::ROLLOUTS_CONTROLLER;
use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;

pub(super) const AUTOSCALER_MANAGER: &str = "kube-controller-manager";

pub(super) struct Rival<'a> {
    /// The field by which it names the workload.
    pub claim: Node<'a>,
    pub field_manager: &'static str,
    pub outcome: &'static str,
}

impl<'a> Rival<'a> {
    /// The controller that will not leave `workload` at that many `replicas`.
    pub fn of(workload: Object<'a>, replicas: i64, cx: &Context<'a>) -> Option<Self> {
        let claim = |(kind, name): (Kind, Node<'a>)| {
            workload.is_named(kind, name.object().namespace(), name.text()?).then_some(name)
        };
        let by_flagger = || {
            let mut canaries = cx.related(Kind::FLAGGER_CANARY).into_iter();
            let claim = canaries.find_map(|canary| claim(FlaggerCanary(canary).workload()?))?;
            Some(Self { claim, field_manager: "flagger", outcome: "whenever Flagger scales the target" })
        };
        let by_rollout = || {
            let mut rollouts = cx.related(Kind::ROLLOUT).into_iter().map(Rollout);
            let claim =
                rollouts.find_map(|rollout| claim(rollout.workload_ref()?).filter(|_| replicas != 0))?;
            let claim = super::workload_ref_runs_pods::scale_down(Rollout(claim.object()))?;
            Some(Self {
                claim,
                field_manager: ROLLOUTS_CONTROLLER,
                outcome: "after the Rollout has scaled it down",
            })
        };
        let by_autoscaler = || {
            let mut scalers = cx.autoscalers_of(workload).into_iter();
            let claim = scalers.find(|scaler| scaler.fixed_size() != Some(replicas))?.target();
            Some(Self { claim, field_manager: AUTOSCALER_MANAGER, outcome: "however high the load is" })
        };
        by_flagger().or_else(by_rollout).or_else(by_autoscaler)
    }
}
