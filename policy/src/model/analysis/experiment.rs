//! Experiments, as objects and as canary steps.

use super::{Call, Role};
use crate::model::rollout::Canary;
use crate::model::{Kind, Node, Object, duration};

/// An Experiment's `spec`, or the body of an `experiment` step.
#[derive(Clone, Copy, Debug)]
pub struct Experiment<'a>(pub Node<'a>);

impl<'a> Experiment<'a> {
    /// The one that an Experiment is, or those that a Rollout has.
    pub fn all(object: Object<'a>) -> impl Iterator<Item = Self> {
        let own = object.is(Kind::EXPERIMENT).then(|| object.spec());
        let steps = Canary::of(object).into_iter().flat_map(|canary| canary.steps_of("experiment"));
        own.into_iter().chain(steps).filter(|node| node.is_map()).map(Self)
    }

    pub fn is_step(self) -> bool {
        self.0.object().is(Kind::ROLLOUT)
    }

    pub fn templates(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.0.get("templates").items()
    }

    pub fn analyses(self) -> impl Iterator<Item = Call<'a>> + Clone {
        let analyses = self.0.get("analyses").items().filter(|node| node.is_map());
        analyses.map(|node| Call { node, role: Role::Experiment })
    }

    /// The analyses that it does not end without.
    pub fn required_analyses(self) -> impl Iterator<Item = Call<'a>> {
        self.analyses().filter(|call| call.node.get("requiredForCompletion").is_true())
    }

    pub fn duration(self) -> Node<'a> {
        self.0.get("duration")
    }

    pub fn duration_seconds(self) -> Option<i64> {
        duration::seconds(self.duration().text()?)
    }
}
