//! The `owners` setting: what deploys each object, where the host knows.

use super::value_of;
use crate::api::{InvalidInput, Setting};

/// Pairs of an object's number and that of its deployer.
#[derive(Debug, Default)]
pub(crate) struct Owners(Vec<(u32, u32)>);

impl Owners {
    pub fn of(settings: &[Setting]) -> Result<Self, InvalidInput> {
        value_of(settings, "owners").map_or(Ok(Self::default()), Self::parse)
    }

    /// Reads `0=3,1=3`.
    fn parse(text: &str) -> Result<Self, InvalidInput> {
        let pair = |entry: &str| {
            let (object, deployer) = entry.split_once('=')?;
            Some((object.trim().parse().ok()?, deployer.trim().parse().ok()?))
        };
        let read = |entry| {
            pair(entry)
                .ok_or_else(|| InvalidInput::new(format!("`owners` has `{entry}`, not a pair like `0=3`")))
        };
        text.split(',').map(read).collect::<Result<_, _>>().map(Self)
    }

    /// Refuses a number that is not that of the subject or of one of the `related` objects.
    pub fn check_range(&self, related: usize) -> Result<(), InvalidInput> {
        match self.0.iter().map(|(object, deployer)| object.max(deployer)).find(|n| **n as usize > related) {
            Some(number) => {
                Err(InvalidInput::new(format!("`owners` names object {number}, which was not given")))
            }
            None => Ok(()),
        }
    }

    /// The same pairs, for objects that are numbered in another way.
    pub fn renumbered(&self, new_number: impl Fn(u32) -> u32) -> Self {
        Self(self.0.iter().map(|(object, deployer)| (new_number(*object), new_number(*deployer))).collect())
    }

    pub fn deployer_of(&self, object: u32) -> Option<u32> {
        self.0.iter().find(|(owned, _)| *owned == object).map(|(_, deployer)| *deployer)
    }

    pub fn is_deployer(&self, object: u32) -> bool {
        self.0.iter().any(|(_, deployer)| *deployer == object)
    }
}
