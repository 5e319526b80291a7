//! A division of traffic that cannot be out of range.

use std::num::NonZeroU32;

use crate::api::InvalidInput;
use crate::api::traffic::{self, Share};

/// The weight that means all traffic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Total(NonZeroU32);

impl Total {
    pub const PERCENT: Self = Self(NonZeroU32::new(100).unwrap());

    pub fn new(max: u32) -> Option<Self> {
        NonZeroU32::new(max).map(Self)
    }

    pub fn get(self) -> u32 {
        self.0.get()
    }

    /// The weight that `pods` out of `replicas` make, rounded down. Surplus pods add nothing.
    pub fn weight_of(self, pods: u64, replicas: u64) -> u32 {
        match pods {
            0 => 0,
            _ if pods >= replicas => self.get(),
            _ => (u128::from(self.get()) * u128::from(pods) / u128::from(replicas)) as u32,
        }
    }

    /// The pods out of `replicas` that `weight` needs, rounded up.
    pub fn pods_for(self, weight: u32, replicas: u32) -> u32 {
        saturate((u64::from(weight) * u64::from(replicas)).div_ceil(self.get().into()))
    }

    /// The same, rounded down.
    pub fn whole_pods_for(self, weight: u32, replicas: u32) -> u32 {
        saturate(u64::from(weight) * u64::from(replicas) / u64::from(self.get()))
    }

    pub fn percent(self, weight: u32) -> f64 {
        f64::from(weight) * 100.0 / f64::from(self.get())
    }

    /// `20%`, or `5/1000` when the total is not 100.
    pub fn in_words(self, weight: u32) -> String {
        if self == Self::PERCENT { format!("{weight}%") } else { format!("{weight}/{}", self.get()) }
    }
}

fn saturate(count: u64) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}

/// Weights that are each within the total and together make it.
///
/// The stable weight is not stored: it is what the others leave.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Split {
    total: Total,
    canary: u32,
    additional: Vec<Share>,
}

impl Split {
    /// Gives the canary `canary`, or everything if that is less.
    pub fn new(total: Total, canary: u32) -> Self {
        Self { total, canary: canary.min(total.get()), additional: Vec::new() }
    }

    /// Takes these shares out of the stable's weight, shrinking them in proportion if they do not fit.
    pub fn with_additional(self, shares: &[Share]) -> Self {
        let room = u64::from(self.total.get() - self.canary);
        let asked: u64 = shares.iter().map(|share| u64::from(share.weight)).sum();
        let fit =
            |weight: u32| if asked > room { saturate(u64::from(weight) * room / asked) } else { weight };
        let additional =
            shares.iter().map(|share| Share { name: share.name.clone(), weight: fit(share.weight) });
        Self { additional: additional.collect(), ..self }
    }

    /// The same proportions for a router whose weights stop at `most`, rounded toward stable.
    pub fn within(&self, most: u32) -> Self {
        let total = Total::new(most.min(self.total.get())).unwrap_or(self.total);
        let scaled = |weight: u32| total.weight_of(weight.into(), self.total.get().into());
        let share = |share: &Share| Share { name: share.name.clone(), weight: scaled(share.weight) };
        Self { total, canary: scaled(self.canary), additional: self.additional.iter().map(share).collect() }
    }

    pub fn total(&self) -> Total {
        self.total
    }

    pub fn canary(&self) -> u32 {
        self.canary
    }

    pub fn stable(&self) -> u32 {
        self.total.get() - self.canary - self.additional.iter().map(|share| share.weight).sum::<u32>()
    }

    pub fn additional(&self) -> &[Share] {
        &self.additional
    }
}

impl From<Split> for traffic::Split {
    fn from(split: Split) -> Self {
        Self {
            canary: split.canary,
            stable: split.stable(),
            max: split.total.get(),
            additional: split.additional,
        }
    }
}

impl TryFrom<&traffic::Split> for Split {
    type Error = InvalidInput;

    fn try_from(given: &traffic::Split) -> Result<Self, InvalidInput> {
        let weights = given.additional.iter().map(|share| share.weight).chain([given.canary, given.stable]);
        let sum: u64 = weights.map(u64::from).sum();
        let total = Total::new(given.max).ok_or_else(|| InvalidInput::new("the split's `max` is 0"))?;
        if sum != u64::from(given.max) {
            return Err(InvalidInput::new(format!("the split's weights add up to {sum}, not {}", given.max)));
        }
        Ok(Self::new(total, given.canary).with_additional(&given.additional))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(weights: &[u32]) -> Vec<Share> {
        weights.iter().map(|&weight| Share { name: String::new(), weight }).collect()
    }

    #[test]
    fn shares_that_do_not_fit_shrink_in_proportion() {
        let split = Split::new(Total::PERCENT, 80).with_additional(&shares(&[10, 30]));
        assert_eq!((split.canary(), split.additional(), split.stable()), (80, &shares(&[5, 15])[..], 0));
    }

    #[test]
    fn a_split_from_outside_must_add_up() {
        let given = |canary, stable, max| {
            Split::try_from(&traffic::Split { canary, stable, additional: vec![], max })
        };
        assert!(given(25, 75, 100).is_ok());
        assert!(given(25, 100, 100).is_err());
        assert!(given(u32::MAX, 101, 100).is_err());
        assert!(given(0, 0, 0).is_err());
    }
}
