//! What holds a release on purpose, and so stops its clock.

use jiff::{SignedDuration, Timestamp};

use super::fields::{count, time};
use super::pods::Pods;
use crate::model::rollout::Canary;
use crate::model::{Node, Object, duration};

pub(super) const SCALE_DOWN_DEADLINE: &str = "scale-down-deadline";

#[derive(Clone, Copy)]
pub(super) enum Wait<'a> {
    /// `spec.paused`, or a Canary's `spec.suspend`.
    Suspended,
    Pause {
        reason: Option<&'a str>,
        began: Option<Timestamp>,
        /// How long it is, if it ends by itself.
        length: Option<SignedDuration>,
    },
    /// A Flagger webhook of this type has yet to say yes.
    Approval {
        hook: &'a str,
        is_certain: bool,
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
    pub fn of_rollout(rollout: Object<'a>, sets: &[Object], pods: &Pods, now: Timestamp) -> Option<Self> {
        let suspended = rollout.at("spec.paused").is_true().then_some(Self::Suspended);
        suspended
            .or_else(|| Self::in_status(rollout))
            .or_else(|| Self::in_step(rollout))
            .or_else(|| Self::for_scale_down(sets, pods, now))
    }

    /// When it began, if the object says.
    pub fn began(self) -> Option<Timestamp> {
        match self {
            Self::Pause { began, .. } | Self::Approval { began, .. } => began,
            _ => None,
        }
    }

    /// Whether the release may yet be turned back when this ends.
    pub fn is_gate(self) -> bool {
        !matches!(self, Self::Suspended | Self::ScaleDownDelay { .. })
    }

    /// Whether the release has gone well up to a point where its plan asks for someone's approval.
    pub fn is_manual(self) -> bool {
        match self {
            Self::Pause { reason, length, .. } => {
                matches!(reason, Some("CanaryPauseStep" | "BlueGreenPause")) && length.is_none()
            }
            Self::Approval { is_certain, .. } => is_certain,
            _ => false,
        }
    }

    fn in_status(rollout: Object<'a>) -> Option<Self> {
        let status = rollout.status();
        let is_inconclusive =
            |pause: &Node| pause.get("reason").str().is_some_and(|it| it.starts_with("Incon"));
        let mut pauses = status.get("pauseConditions").items();
        if let Some(pause) = pauses.clone().find(is_inconclusive).or(pauses.next()) {
            let reason = pause.get("reason").text();
            let length = match reason {
                Some("CanaryPauseStep") => current_step(rollout).and_then(pause_length),
                Some("BlueGreenPause") => auto_promotion_delay(rollout.at("spec.strategy.blueGreen")),
                _ => None,
            };
            return Some(Self::Pause { reason, began: time(pause.get("startTime")), length });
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
        let step = current_step(rollout)?;
        // `controllerPause` with no condition: someone has promoted, and the controller has yet to notice.
        let is_let_go =
            ["status.promoteFull", "status.controllerPause"].map(|path| rollout.at(path).is_true());
        match () {
            () if is_let_go.contains(&true) => None,
            () if step.get("pause").exists() => {
                Some(Self::Pause { reason: None, began: None, length: pause_length(step) })
            }
            () if step.get("analysis").exists() => Some(Self::Analysis { run: None }),
            () if step.get("experiment").exists() => Some(Self::Experiment { name: None }),
            () => None,
        }
    }

    /// An old ReplicaSet's delay is no excuse for new pods that are missing.
    fn for_scale_down(sets: &[Object], pods: &Pods, now: Timestamp) -> Option<Self> {
        let deadlines = sets.iter().filter_map(|set| time(set.annotation(SCALE_DOWN_DEADLINE)));
        let until = deadlines.max().filter(|until| *until > now && pods.available >= pods.wanted)?;
        Some(Self::ScaleDownDelay { until })
    }
}

pub(super) fn current_step(rollout: Object<'_>) -> Option<Node<'_>> {
    let index = usize::try_from(rollout.at("status.currentStepIndex").int()?).ok()?;
    Canary::of(rollout)?.steps().nth(index)
}

fn pause_length(step: Node) -> Option<SignedDuration> {
    duration::pause_seconds(step.at("pause.duration"))
        .map(|seconds| SignedDuration::from_secs(seconds.max(0)))
}

fn auto_promotion_delay(blue_green: Node) -> Option<SignedDuration> {
    let seconds = count(blue_green.get("autoPromotionSeconds"));
    let is_automatic = blue_green.get("autoPromotionEnabled").bool() != Some(false) && seconds > 0;
    is_automatic.then(|| SignedDuration::from_secs(seconds.into()))
}
