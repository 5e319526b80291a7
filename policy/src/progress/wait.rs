//! What holds a release on purpose, and so stops its clock.

use jiff::Timestamp;

use super::pods::NewPods;
use crate::model::rollout::Canary;
use crate::model::{Kind, Node, Object};

pub(super) const SCALE_DOWN_DEADLINE: &str = "scale-down-deadline";

#[derive(Clone, Copy)]
pub(super) enum Wait<'a> {
    /// `spec.paused`.
    Suspended,
    Pause {
        reason: Option<&'a str>,
        began: Option<Timestamp>,
    },
    Analysis {
        run: Option<&'a str>,
    },
    Experiment {
        name: Option<&'a str>,
    },
    ScaleDownDelay {
        until: Timestamp,
    },
}

impl<'a> Wait<'a> {
    pub fn of(workload: Object<'a>, family: &[Object], pods: &NewPods, now: Timestamp) -> Option<Self> {
        let suspended = workload.at("spec.paused").is_true().then_some(Self::Suspended);
        if !workload.is(Kind::ROLLOUT) {
            return suspended;
        }
        Self::in_status(workload.status())
            .or_else(|| Self::in_step(workload))
            .or(suspended)
            .or_else(|| Self::for_scale_down(family, pods, now))
    }

    /// When it began, if the object says.
    pub fn began(self) -> Option<Timestamp> {
        match self {
            Self::Pause { began, .. } => began,
            _ => None,
        }
    }

    /// Whether the release may yet be turned back when this ends.
    pub fn is_gate(self) -> bool {
        !matches!(self, Self::Suspended | Self::ScaleDownDelay { .. })
    }

    fn in_status(status: Node<'a>) -> Option<Self> {
        if let Some(pause) = status.get("pauseConditions").items().next() {
            return Some(Self::Pause {
                reason: pause.get("reason").text(),
                began: time(pause.get("startTime")),
            });
        }
        // Background analysis is left out: it runs beside the steps and holds none of them.
        let runs = [
            "canary.currentStepAnalysisRunStatus",
            "blueGreen.prePromotionAnalysisRunStatus",
            "blueGreen.postPromotionAnalysisRunStatus",
        ];
        let unfinished = |run: &Node| matches!(run.get("status").text(), None | Some("Pending" | "Running"));
        if let Some(run) = runs.into_iter().filter_map(|path| status.at(path).present()).find(unfinished) {
            return Some(Self::Analysis { run: run.get("name").text() });
        }
        status.at("canary.currentExperiment").text().map(|name| Self::Experiment { name: Some(name) })
    }

    /// A step that waits does so from the moment it is current, before the status says more.
    fn in_step(rollout: Object<'a>) -> Option<Self> {
        let index = usize::try_from(rollout.at("status.currentStepIndex").int()?).ok()?;
        let step = Canary::of(rollout)?.steps().nth(index)?;
        match () {
            () if rollout.at("status.promoteFull").is_true() => None,
            () if step.get("pause").exists() => Some(Self::Pause { reason: None, began: None }),
            () if step.get("analysis").exists() => Some(Self::Analysis { run: None }),
            () if step.get("experiment").exists() => Some(Self::Experiment { name: None }),
            () => None,
        }
    }

    /// An old ReplicaSet's delay is no excuse for new pods that are missing.
    fn for_scale_down(family: &[Object], pods: &NewPods, now: Timestamp) -> Option<Self> {
        let deadlines = family.iter().filter_map(|member| time(member.annotation(SCALE_DOWN_DEADLINE)));
        let until = deadlines.max().filter(|until| *until > now && pods.available >= pods.wanted)?;
        Some(Self::ScaleDownDelay { until })
    }
}

pub(super) fn time(field: Node) -> Option<Timestamp> {
    field.str()?.parse().ok()
}
