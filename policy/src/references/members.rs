//! Which objects are part of a release, and so are validated.
//!
//! To find the releases around every Service would slow each check down. So an object is validated first,
//! and only one with a fault asks for them.

use super::Needs;
use crate::model::autoscaler::Autoscaler;
use crate::model::running::{template_of, workload_of};
use crate::model::{Given, Kind, Namespace, Object, selector};
use crate::schema::{self, Schema, argo, validator};
use crate::settings::Settings;
use crate::{routers, server};

const RELEASES: [Kind; 2] = [Kind::ROLLOUT, Kind::FLAGGER_CANARY];

fn exists_for_releases(kind: Kind) -> bool {
    argo::KINDS.contains(&kind) || kind.group == Kind::FLAGGER_CANARY.group
}

fn may_be_a_member(kind: Kind) -> bool {
    server::KINDS.iter().any(|known| known.is(kind))
        || kind.is(Kind::SCALED_OBJECT)
        || routers::kind(kind).is_some()
}

/// Whether there may be anything to say about `subject`, should it be part of a release.
pub(crate) fn is_doubtful(subject: Object, settings: &Settings) -> bool {
    let kind = subject.kind();
    let has_faults = || match Schema::built_in(subject) {
        Some(schema) => {
            !validator::faults(subject.root(), schema).is_empty() || !server::objections(subject).is_empty()
        }
        None => schema::knows(kind),
    };
    may_be_a_member(kind) && !subject.is_live() && (settings.has_crd_of(kind) || has_faults())
}

/// Asks for the releases that `subject` may be part of.
pub(crate) fn collect<'a>(subject: Object<'a>, needs: &mut Needs<'a>) {
    let (kind, namespace) = (subject.kind(), subject.namespace());
    // A release follows its routes and autoscalers, and would get all that its neighbours need through them.
    let may_follow = routers::kind(kind).is_none() && Autoscaler::of(subject).is_none();
    for release in RELEASES {
        needs.referring_to(release, Namespace::ANY, (kind, namespace, subject.name())).follow_if(may_follow);
        needs.all(release, namespace).follow_if(may_follow);
    }
}

/// Whether `subject` is a release, or has a part in one of those given.
pub(crate) fn is_in_a_release<'a>(subject: Object<'a>, given: &Given<'a>) -> bool {
    let kind = subject.kind();
    let mut releases = RELEASES.into_iter().flat_map(|kind| given.related(kind));
    exists_for_releases(kind)
        || releases.any(|release| may_be_a_member(kind) && is_part_of(release, subject, given))
}

fn is_part_of<'a>(release: Object<'a>, object: Object<'a>, given: &Given<'a>) -> bool {
    let own = named_by(release, given);
    let is_own = |other: Object<'a>| {
        own.iter().any(|known| known.root().is(other.root())) || acts_on(other, release, given)
    };
    let is_route = |other: Object| routers::kind(other.kind()).is_some();
    // A Service that shares one of its routes, or the workload that has that Service's name.
    let is_behind = |route: &Object<'a>| {
        let needs = Needs::at_rest(*route);
        let mut services = needs.iter().map(|need| need.target).filter(|target| target.kind == Kind::SERVICE);
        services
            .any(|target| target.name == Some(object.name()) && target.namespace.may_be(object.namespace()))
    };
    is_own(object)
        || is_route(object) && named_by(object, given).into_iter().any(is_own)
        || matches!(object.kind(), Kind::SERVICE | Kind::DEPLOYMENT)
            && own.iter().filter(|other| is_route(**other)).any(is_behind)
}

fn named_by<'a>(object: Object<'a>, given: &Given<'a>) -> Vec<Object<'a>> {
    let needs = Needs::at_rest(object);
    let targets = needs.iter().map(|need| need.target);
    targets.filter_map(|target| given.find(target.kind, target.namespace, target.name?)).collect()
}

/// Whether `object` scales or selects the release's pods. The mistake may be in the very field that says
/// so, and then a shared name is taken for it.
fn acts_on<'a>(object: Object<'a>, release: Object<'a>, given: &Given<'a>) -> bool {
    let workload = workload_of(release).and_then(|(_, name)| name.text());
    let is_its_name = |name: &str| name == release.name() || Some(name) == workload;
    let selects = |labels| match object.kind() {
        Kind::SERVICE => selector::service_selects(object, labels),
        Kind::DISRUPTION_BUDGET => selector::selects(object.at("spec.selector"), labels),
        _ => false,
    };
    object.namespace().may_be(release.namespace())
        && (is_its_name(object.name())
            || Autoscaler::of(object)
                .is_some_and(|scaler| scaler.target().get("name").text().is_none_or(is_its_name))
            || template_of(release, given).is_some_and(|template| selects(template.at("metadata.labels"))))
}
