//! Which units count.
//!
//! A folder that an Application deploys counts only as it is deployed. So do the Applications in it.

use std::collections::HashSet;
use std::path::Path;

use super::Unit;

/// The numbers of the units that count, in rising order.
pub fn in_use(units: &[Unit]) -> Vec<usize> {
    let (found, deployed): (Vec<_>, Vec<_>) =
        (0..units.len()).partition(|number| units[*number].deployer().is_none());
    if deployed.is_empty() {
        return found;
    }
    let claimed_by_any: HashSet<_> = deployed.iter().flat_map(|number| units[*number].claimed()).collect();
    let is_free = |number: usize| !claimed_by_any.contains(units[number].path.as_path());
    // Such as a root Application, or Flux's own Kustomization, in the folder that it deploys.
    let deploys_itself =
        |number: usize| Reach::from(units, number).claimed.contains(units[number].path.as_path());
    let mut reach = Reach::default();
    let rounds: [&dyn Fn(usize) -> bool; 3] = [&is_free, &deploys_itself, &|_| true];
    for may_start in rounds {
        for &number in &found {
            if !reach.claimed.contains(units[number].path.as_path()) && may_start(number) {
                reach.add(units, number);
            }
        }
    }
    let is_unclaimed = |number: &usize| !reach.claimed.contains(units[*number].path.as_path());
    found
        .into_iter()
        .filter(is_unclaimed)
        .chain(deployed.into_iter().filter(|number| reach.units.contains(number)))
        .collect()
}

/// What the deployers in some units lead to.
#[derive(Default)]
struct Reach<'a> {
    units: HashSet<usize>,
    claimed: HashSet<&'a Path>,
}

impl<'a> Reach<'a> {
    fn from(units: &'a [Unit], number: usize) -> Self {
        let mut reach = Self::default();
        reach.add(units, number);
        reach
    }

    fn add(&mut self, units: &'a [Unit], number: usize) {
        let mut waiting = units[number].children.clone();
        while let Some(number) = waiting.pop() {
            if self.units.insert(number) {
                self.claimed.extend(units[number].claimed());
                waiting.extend(&units[number].children);
            }
        }
    }
}
