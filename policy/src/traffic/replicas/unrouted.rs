//! Replica counts when the ratio of pods is the only way to divide traffic.

use super::{Counts, scale};
use crate::traffic::number::bounded;
use crate::traffic::state::{Pods, Revision, State};
use crate::traffic::strategy::{Scale, Strategy};

/// The ratio nearest to the weight, out of `replicas` pods or, with a surge, one more.
///
/// A partial weight keeps a pod on each side where there is room, and a tie favours the canary.
pub(super) fn goal(strategy: &Strategy, state: &State) -> Counts {
    let Strategy { replicas, total, max_surge, .. } = *strategy;
    let (Scale::Weight(weight), 1..) = (scale(strategy, state), replicas) else {
        return Counts { canary: 0, stable: 0 };
    };
    let (up, down) = (total.pods_for(weight, replicas), total.whole_pods_for(weight, replicas));
    let (weight, max) = (u128::from(weight), u128::from(total.get()));
    let side_may_be_empty = weight == 0 || weight == max || (replicas == 1 && max_surge == 0);

    let sizes = [Some(replicas), (max_surge > 0).then_some(replicas + 1)];
    let candidates = sizes.into_iter().flatten().flat_map(|pods| {
        let is_tie = 2 * (u128::from(pods) * weight % max) == max;
        let rounded_up = (up < pods || side_may_be_empty).then_some((up, pods));
        let rounded_down = (!is_tie && (down > 0 || side_may_be_empty)).then_some((down, pods));
        rounded_up.into_iter().chain(rounded_down)
    });
    // The distance from the weight is `miss / pods`; compare such fractions without dividing.
    let miss = |(canary, pods): (u32, u32)| (u128::from(canary) * max).abs_diff(weight * u128::from(pods));
    let nearest = candidates.min_by(|&a, &b| (miss(a) * u128::from(b.1)).cmp(&(miss(b) * u128::from(a.1))));
    let (canary, pods) = nearest.unwrap_or((0, replicas));
    Counts { canary, stable: pods - canary }
}

/// One move toward the goal, within `maxSurge` and `maxUnavailable`.
pub(super) fn next(strategy: &Strategy, state: &State) -> Counts {
    let limits = Limits {
        most: i64::from(strategy.replicas) + i64::from(strategy.max_surge),
        least_available: i64::from(strategy.replicas - strategy.max_unavailable),
    };
    let updating = state.revision == Revision::Updating;
    let goal = if updating { goal(strategy, state) } else { Counts { canary: 0, stable: strategy.replicas } };
    let mut canary = Side::new(state.canary_pods(), goal.canary);
    let mut stable = Side::new(state.stable_pods(), goal.stable);

    let mut room = limits.most - canary.size - stable.size - i64::from(state.older.wanted);
    stable.grow(&mut room);
    canary.grow(&mut room);
    match () {
        // Older revisions give up their pods first.
        _ if state.older.wanted > 0 => {}
        _ if !updating => return Counts { canary: 0, stable: bounded(stable.size.min(stable.goal)) },
        _ if canary.goal >= canary.before => limits.drain(&mut stable, &mut canary),
        _ => limits.drain(&mut canary, &mut stable),
    }
    let canary = if state.aborted { canary.size.min(canary.before) } else { canary.size };
    Counts { canary: bounded(canary), stable: bounded(stable.size) }
}

/// A ReplicaSet on its way from `before` to `goal`.
struct Side {
    before: i64,
    available: i64,
    size: i64,
    goal: i64,
}

impl Side {
    fn new(pods: Pods, goal: u32) -> Self {
        let before = pods.wanted.into();
        Self { before, available: pods.available.into(), size: before, goal: goal.into() }
    }

    fn grow(&mut self, room: &mut i64) {
        let added = (self.goal - self.size).min(*room).max(0);
        self.size += added;
        *room -= added;
    }

    /// The available pods that survive at its present size.
    fn serving(&self) -> i64 {
        self.available.min(self.size)
    }
}

struct Limits {
    most: i64,
    least_available: i64,
}

impl Limits {
    /// Shrinks `leaving` as far as the pods of `staying` allow. Whether the pods of `leaving` are
    /// available does not count, or a crashing version could never be removed.
    fn drain(&self, leaving: &mut Side, staying: &mut Side) {
        let spare = leaving.before + staying.available.min(staying.before) - self.least_available;
        if spare <= 0 {
            return;
        }
        if leaving.before > leaving.goal {
            leaving.size = leaving.goal.max(leaving.before - spare);
        }
        // After `replicas` is lowered the two can be over the limit. The excess comes first from
        // `staying`, except for pods that availability needs, and then from `leaving`.
        staying.size -= (staying.size + leaving.size - self.most).max(0);
        let shortfall = (self.least_available - leaving.serving() - staying.serving()).max(0);
        staying.size += shortfall.min(staying.available - staying.serving());
        leaving.size -= (staying.size + leaving.size - self.most).max(0);
    }
}
