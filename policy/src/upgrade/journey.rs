//! The releases between two others at which anything changes.

use std::fmt;

use crate::collect::Collect;
use crate::releases::{ArgoVersion, Behaviour, chart};

pub(super) struct Journey {
    pub start: ArgoVersion,
    pub end: ArgoVersion,
    /// In the order in which they are passed, which for a downgrade is newest first.
    pub stops: Vec<Stop>,
}

pub(super) struct Stop {
    /// The release that changed something.
    pub border: ArgoVersion,
    /// A release on the far side of it.
    pub reached: ArgoVersion,
}

impl Journey {
    pub fn new(start: ArgoVersion, end: ArgoVersion) -> Self {
        // To the table, everything would be new in its first release.
        let (start, end) = (start.max(ArgoVersion::OLDEST), end.max(ArgoVersion::OLDEST));
        let (older, newer) = (start.min(end), start.max(end));
        let borders =
            Vec::from_iter(borders().filter(|border| older < *border && *border <= newer).into_set());
        let stops = if start <= end {
            borders.iter().map(|&border| Stop { border, reached: border }).collect()
        } else {
            let below = |place: usize| place.checked_sub(1).map_or(end, |place| borders[place]);
            (0..borders.len())
                .rev()
                .map(|place| Stop { border: borders[place], reached: below(place) })
                .collect()
        };
        Self { start, end, stops }
    }
}

/// A field may be new in any minor release.
fn borders() -> impl Iterator<Item = ArgoVersion> {
    let ArgoVersion(major, newest, _) = ArgoVersion::NEWEST;
    let of_behaviours =
        Behaviour::ALL.iter().flat_map(|behaviour| [Some(behaviour.since()), behaviour.until()]);
    (0..=newest).map(move |minor| ArgoVersion(major, minor, 0)).chain(of_behaviours.flatten())
}

/// Such as "from Argo Rollouts 1.4, chart 2.22.0".
impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let side = if self.reached < self.border { "before" } else { "from" };
        write!(f, "{side} Argo Rollouts {}", self.border)?;
        chart::first_with(self.border).map_or(Ok(()), |chart| write!(f, ", chart {chart}"))
    }
}
