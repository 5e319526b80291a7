//! What a Rollout's routers need, and what a routing object needs on its own.

use super::Needs;
use crate::model::Object;
use crate::model::rollout::Canary;
use crate::routers::{self, Entrance, InUse};

pub(super) fn collect<'a>(subject: Object<'a>, in_use: &[InUse<'a>], needs: &mut Needs<'a>) {
    match Canary::of(subject) {
        Some(canary) if canary.traffic_routing().is_none() => of_unrouted(canary, needs),
        Some(_) => of_routers(in_use, needs),
        None => {
            if let Some(collect) = routers::kind(subject.kind()).and_then(|kind| kind.needs) {
                collect(subject, needs);
            }
        }
    }
}

fn of_unrouted<'a>(canary: Canary<'a>, needs: &mut Needs<'a>) {
    for kind in Entrance::kinds() {
        if let Some(users) = needs.users_of(canary.0.get("stableService"), kind) {
            users.follow();
        }
    }
}

/// The built-in routers and then the plugins, each with named objects before neighbours.
fn of_routers<'a>(in_use: &[InUse<'a>], needs: &mut Needs<'a>) {
    for group in in_use.chunk_by(|a, b| a.profile.is_plugin() == b.profile.is_plugin()) {
        for router in group {
            router.objects().into_iter().for_each(|object| router.need_object(object, needs));
        }
        group.iter().for_each(|router| router.need_neighbours(needs));
    }
}
