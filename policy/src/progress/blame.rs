//! Which side of a release is sick.

use jiff::Timestamp;

use super::fields::later;
use super::pod::Pod;
use super::pods::Pods;
use super::release::Release;
use crate::collect::Collect;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sick {
    Neither,
    New,
    Stable,
    /// They may share a cause, and the way back leads to the same trouble.
    Both,
}

impl Sick {
    /// `is_flapping` says that the new pods keep failing, even if they are all ready now.
    pub fn of(release: &Release, is_flapping: bool, now: Timestamp) -> Self {
        let is_new_sick = is_flapping || release.pods.is_short();
        // A pod that has just come back from a crash is about to go down again, for all that is known.
        let is_shaky = |pod: &&Pod| {
            let is_recent = |at| now < later(at, release.deadline / 2);
            pod.is_ready() && pod.restarts() > 1 && pod.readiness_changed_at().is_some_and(is_recent)
        };
        let steady =
            |side: &Pods| side.ready.saturating_sub(side.seen.iter().filter(is_shaky).count() as u32);
        let Some(stable) = release.stable.as_ref().filter(|stable| steady(stable) < stable.wanted) else {
            return if is_new_sick { Self::New } else { Self::Neither };
        };
        // A quarter is what a rolling update may take down, by default.
        let share = |side: &Pods| f64::from(steady(side)) / f64::from(side.wanted.max(1));
        let is_well_enough = share(stable) >= 0.75 && (is_flapping || share(stable) > share(&release.pods));
        let has_same_cause = share(stable) < 0.9 && share_a_trouble(&release.pods, stable);
        match is_new_sick {
            false => Self::Stable,
            true if is_well_enough && !has_same_cause => Self::New,
            true => Self::Both,
        }
    }
}

fn share_a_trouble(new: &Pods, stable: &Pods) -> bool {
    let kinds = stable.seen.iter().filter_map(|pod| Some(pod.trouble()?.kind)).into_set();
    new.seen.iter().filter_map(|pod| pod.trouble()).any(|trouble| kinds.contains(trouble.kind))
}
