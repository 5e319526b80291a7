//! Which objects a subject needs beside it.
//!
//! Only these reach the rules, so a rule that looks an object up needs a line in this module or in its
//! router's.

pub(crate) mod members;

mod argo;
mod controllers;
mod kinds;
mod needs;
mod renamable;
mod routers;
mod running;
mod update;

pub use kinds::kinds;
pub(crate) use needs::Needs;
pub(crate) use renamable::with_old_name;

use crate::model::rollout::Canary;
use crate::model::{Kind, Object};
use crate::routers::InUse;

impl<'a> Needs<'a> {
    pub fn of(subject: Object<'a>) -> Self {
        let mut needs = Self::at_rest(subject);
        update::collect(subject, &mut needs);
        running::collect(subject, &mut needs);
        needs
    }

    /// At least those that the subject does not work without. `in_use` are its routers.
    pub fn essential(subject: Object<'a>, in_use: &[InUse<'a>]) -> Self {
        let mut needs = Self::default();
        argo::collect(subject, &mut needs);
        routers::collect(subject, in_use, &mut needs);
        if subject.is(Kind::FLAGGER_CANARY) {
            controllers::collect(subject, in_use, &mut needs);
        }
        needs
    }

    /// Without what only the rules about an apply need.
    pub fn at_rest(subject: Object<'a>) -> Self {
        let in_use = Canary::of(subject).map(crate::routers::used_by).unwrap_or_default();
        let mut needs = Self::default();
        argo::collect(subject, &mut needs);
        routers::collect(subject, &in_use, &mut needs);
        controllers::collect(subject, &in_use, &mut needs);
        needs
    }
}
