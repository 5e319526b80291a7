//! What the routers have in common: the terms in which they answer, and work that several do.

pub mod ingress;

mod backends;
mod entrance;
mod host;
mod operations;
mod rollout;
mod route;
mod terms;
mod weights;
mod write;

pub use backends::{WeightFormat, patch_routes};
pub use entrance::Entrance;
pub use host::Host;
pub use operations::Operations;
pub use rollout::{adds_route, is_controlled_by, managed_routes, route_steps};
pub(super) use rollout::{canary_name, named_by_each, one_or_many};
pub use route::{Backend, CanaryShare, Claim, Role, Route, Sides};
pub use terms::{Matching, PatchTarget, Ports, RouteList, SideTerms};
pub use weights::{AllZero, Weight, WeightList};
pub use write::{Write, Written};
