//! The facts about a router that hold whatever a Rollout says.

use std::fmt;
use std::rc::Rc;

use super::{Router, WeightList};
use crate::model::rollout::Canary;
use crate::model::{Kind, Node, Object, Resource};
use crate::references::Needs;
use crate::releases::Behaviour;
use crate::schema::argo::Field;

/// One way to configure a router. A plugin that takes the settings of a built-in router is a second
/// profile with the same `kinds` and `read`.
///
/// These are data and not methods, so that the schema is put together at compile time and a subject
/// makes no call into a router that it does not use.
pub struct Profile {
    /// As messages spell it.
    pub name: &'static str,
    pub key: Key,
    /// Every kind of its own that it reads.
    pub kinds: &'static [RoutingKind],
    /// What a built-in router supports, each with the behaviour that says from which release.
    pub features: &'static [(Feature, Behaviour)],
    /// Makes the view of its settings.
    pub read: for<'a> fn(Node<'a>) -> Rc<dyn Router<'a> + 'a>,
}

/// Where a Rollout keeps a router's settings.
pub enum Key {
    /// A field of `trafficRouting`, with its schema.
    BuiltIn(Field),
    /// A key of `trafficRouting.plugins`, which has no schema.
    Plugin(&'static str),
}

/// A step or option that Argo Rollouts allows only with some routers.
#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    HeaderRoutes,
    MirrorRoutes,
    PingPong,
    ExperimentWeights,
    MaxWeight,
}

/// A kind that a router reads, and what can be said of such an object with no Rollout at hand.
pub struct RoutingKind {
    pub resource: Resource,
    /// Asks for the objects that it names, so that a Rollout finds it through them.
    pub needs: Option<for<'a> fn(Object<'a>, &mut Needs<'a>)>,
    /// Finds its weights, for the `weight/` rules.
    pub weights: Option<for<'a> fn(Object<'a>) -> Vec<WeightList<'a>>>,
}

impl Profile {
    pub fn is_plugin(&self) -> bool {
        matches!(self.key, Key::Plugin(_))
    }

    /// Its settings, if the Rollout uses it.
    pub fn settings<'a>(&self, canary: Canary<'a>) -> Option<Node<'a>> {
        match self.key {
            Key::BuiltIn(field) => canary.router(field.name).filter(|settings| settings.is_map()),
            Key::Plugin(name) => canary.router("plugins")?.find(name),
        }
    }

    pub fn is_used_by(&self, object: Object) -> bool {
        Canary::of(object).is_some_and(|canary| self.settings(canary).is_some())
    }

    /// The behaviour by which it supports a feature, if any release lets it.
    pub fn support(&self, feature: Feature) -> Option<Behaviour> {
        if self.is_plugin() {
            return Some(feature.for_plugins());
        }
        self.features.iter().find(|(listed, _)| *listed == feature).map(|(_, behaviour)| *behaviour)
    }
}

impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        self.key.name() == other.key.name()
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl Key {
    pub fn name(&self) -> &'static str {
        match self {
            Self::BuiltIn(field) => field.name,
            Self::Plugin(name) => name,
        }
    }
}

impl Feature {
    /// Argo Rollouts allows a feature for every plugin or for none.
    pub fn for_plugins(self) -> Behaviour {
        match self {
            Self::HeaderRoutes => Behaviour::PluginHeaderRoutes,
            Self::MirrorRoutes => Behaviour::PluginMirrorRoutes,
            Self::PingPong => Behaviour::PluginPingPong,
            Self::ExperimentWeights => Behaviour::PluginExperimentWeights,
            Self::MaxWeight => Behaviour::PluginMaxWeight,
        }
    }
}

impl RoutingKind {
    pub const fn new(kind: Kind<'static>, plural: &'static str) -> Self {
        Self { resource: Resource { kind, plural }, needs: None, weights: None }
    }

    pub const fn with_needs(self, needs: for<'a> fn(Object<'a>, &mut Needs<'a>)) -> Self {
        Self { needs: Some(needs), ..self }
    }

    pub const fn with_weights(self, weights: for<'a> fn(Object<'a>) -> Vec<WeightList<'a>>) -> Self {
        Self { weights: Some(weights), ..self }
    }
}
