//! Weighted routes, in the terms that all routers share.

use std::fmt;

use crate::model::Node;
use crate::model::rollout::Canary;

/// A list of backends that share requests by weight.
#[derive(Clone, Debug)]
pub struct Route<'a> {
    pub node: Node<'a>,
    /// The field that holds the backends.
    pub list: Node<'a>,
    pub backends: Vec<Backend<'a>>,
    pub claim: Claim,
}

/// What a route is to a Rollout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The Rollout names it.
    Listed,
    /// The Rollout names no route of this type, and this one splits between its two sides.
    Implied,
    /// The route of a `setMirrorRoute` step, whose weights follow those of the main route.
    Mirror,
    /// It splits between the Rollout's two sides, but the Rollout lists only other routes.
    Forgotten,
    /// It serves something else.
    Unrelated,
}

/// One entry of a route.
#[derive(Clone, Copy, Debug)]
pub struct Backend<'a> {
    /// The list item, whose `weight` is its share.
    pub node: Node<'a>,
    /// The field with its Service, host or virtual node.
    pub name: Node<'a>,
    pub port: Node<'a>,
    pub role: Role,
}

/// What a backend is to a Rollout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Stable,
    Canary,
    /// The Service of a weighted experiment template.
    Experiment,
    /// One of Istio's `additionalSubsetNames`. It keeps its weight, which comes out of stable's.
    Additional,
    Other,
}

/// How much of its traffic one route sends to the canary.
pub struct CanaryShare {
    /// The route, in words.
    pub place: String,
    pub weight: i64,
    pub total: i64,
}

/// The fields of a Rollout that name its stable and canary Service, subset or virtual node.
#[derive(Clone, Copy, Debug)]
pub struct Sides<'a> {
    pub stable: Node<'a>,
    pub canary: Node<'a>,
}

impl<'a> Route<'a> {
    /// Whether its weights follow the Rollout's steps.
    pub fn is_owned(&self) -> bool {
        matches!(self.claim, Claim::Listed | Claim::Implied | Claim::Mirror)
    }

    pub fn name(&self) -> Option<&'a str> {
        self.node.get("name").text()
    }

    /// The first backend with that role.
    pub fn backend(&self, role: Role) -> Option<Backend<'a>> {
        self.backends.iter().copied().find(|backend| backend.role == role)
    }

    pub fn has_both_sides(&self) -> bool {
        self.backend(Role::Stable).and(self.backend(Role::Canary)).is_some()
    }

    /// `unstated` is the weight of a backend that states none.
    pub fn canary_share(&self, unstated: i64) -> Option<CanaryShare> {
        let weight = |backend: &Backend| {
            backend
                .weight()
                .present()
                .map_or(unstated, |it| it.to_string().parse::<u32>().map_or(0, i64::from))
        };
        let (object, canary) = (self.node.object(), self.backend(Role::Canary)?);
        let place = if self.as_part() == self.to_string() {
            format!("{object}, {self},")
        } else {
            object.to_string()
        };
        Some(CanaryShare { place, weight: weight(&canary), total: self.backends.iter().map(weight).sum() })
    }

    /// How to speak of it as a part of its object, of which it may be the only route.
    pub fn as_part(&self) -> String {
        let is_one_of_several = self.name().is_some() || self.node.index().is_some();
        if is_one_of_several { self.to_string() } else { "the backends".to_owned() }
    }

    /// An unclaimed route whose backends are told apart by one field, such as `serviceName`.
    pub fn new(node: Node<'a>, list: Node<'a>, sides: Sides<'a>, name: &'a str, port: &'a str) -> Self {
        let backend = |node: Node<'a>| {
            let name = node.at(name);
            Backend {
                node,
                name,
                port: node.at(port),
                role: sides.role_of(name.text()).unwrap_or(Role::Other),
            }
        };
        Self { node, list, backends: list.items().map(backend).collect(), claim: Claim::Unrelated }
    }

    /// Claims a route by whether the Rollout lists it.
    pub fn listed(self, listed: bool) -> Self {
        let unlisted = if self.has_both_sides() { Claim::Forgotten } else { Claim::Unrelated };
        Self { claim: if listed { Claim::Listed } else { unlisted }, ..self }
    }
}

/// Such as "route `primary`", or "`tcp[0]`" for one without a name.
impl fmt::Display for Route<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.name(), self.node.parent().key().zip(self.node.index())) {
            (Some(name), _) => write!(f, "route `{name}`"),
            (None, Some((list, index))) => write!(f, "route `{list}[{index}]`"),
            (None, None) => self.node.object().fmt(f),
        }
    }
}

impl<'a> Backend<'a> {
    pub fn weight(self) -> Node<'a> {
        self.node.get("weight")
    }

    pub fn is_stable_or_canary(self) -> bool {
        matches!(self.role, Role::Stable | Role::Canary)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Stable => "stable",
            Self::Canary => "canary",
            Self::Experiment => "experiment",
            Self::Additional => "additional",
            Self::Other => "other",
        })
    }
}

impl<'a> Sides<'a> {
    /// `stableService` and `canaryService`, or else a ping-pong pair.
    pub fn services(canary: Canary<'a>) -> Self {
        let plain = Self { stable: canary.0.get("stableService"), canary: canary.0.get("canaryService") };
        if plain.named().next().is_some() { plain } else { Self::ping_pong_first(canary) }
    }

    /// A ping-pong pair, or else `stableService` and `canaryService`.
    pub fn ping_pong_first(canary: Canary<'a>) -> Self {
        let (stable, canary) = canary.stable_and_canary_services();
        Self { stable, canary }
    }

    /// Each side that has a name, with its field.
    pub fn named(self) -> impl Iterator<Item = (Role, Node<'a>)> + Clone {
        let both = [(Role::Stable, self.stable), (Role::Canary, self.canary)];
        both.into_iter().filter(|(_, field)| field.text().is_some())
    }

    /// The side that has this name.
    pub fn role_of(self, name: Option<&str>) -> Option<Role> {
        self.named().find(|(_, field)| field.text() == name).map(|(role, _)| role)
    }

    /// Whether both sides have a name, and not the same one.
    pub fn are_distinct(self) -> bool {
        self.stable.text().zip(self.canary.text()).is_some_and(|(stable, canary)| stable != canary)
    }
}
