//! The pods that run now, and the objects that change under them.
//!
//! `change.judge` gives both revisions whole. `check` gives only the subject's live version, so there the
//! changed object is the subject, and the pods come from the live ReplicaSets or Rollouts beside it.

use std::fmt;

use crate::model::configuration::{Reading, is_tracked_by_flagger};
use crate::model::running::{Revision, stable_template, template_of};
use crate::rules::prelude::*;

/// The stable pods of one release.
#[derive(Clone, Copy)]
pub(super) struct Pods<'a> {
    pub template: Node<'a>,
    pub kind: Kind<'a>,
    pub release: &'a str,
}

impl<'a> Pods<'a> {
    /// Those of the subject if it is a release, and otherwise those of every Rollout beside it.
    pub fn all(cx: &Context<'a>) -> Vec<Self> {
        let subject = cx.subject();
        if is_release(subject) {
            let template =
                cx.previous.and_then(|previous| stable_template(previous, cx.before.unwrap_or(&cx.given)));
            // In `check`, a workload that lends the template may be the new manifest.
            let template = template.filter(|template| {
                let holder = template.object();
                cx.before.is_some() || holder.is_live() || holder.is(subject.kind())
            });
            return Vec::from_iter(template.map(|template| Self {
                template,
                kind: subject.kind(),
                release: subject.name(),
            }));
        }

        let of = |template, release| Self { template, kind: Kind::ROLLOUT, release };
        let is_beside = |object: &Object| object.namespace().may_be(subject.namespace());
        let replica_sets = cx.related(Kind::REPLICA_SET).into_iter().filter(is_beside);
        let revisions = Vec::from_iter(replica_sets.filter_map(Revision::of));
        let mut all = Vec::new();
        for name in revisions.iter().map(|revision| revision.rollout).into_set() {
            let stable =
                Revision::stable(revisions.iter().copied().filter(|revision| revision.rollout == name));
            all.extend(stable.map(|stable| of(stable.template(), name)));
        }
        for rollout in cx.related(Kind::ROLLOUT).into_iter().filter(is_beside) {
            if rollout.is_live() && all.iter().all(|pods| pods.release != rollout.name()) {
                all.extend(template_of(rollout, &cx.given).map(|template| of(template, rollout.name())));
            }
        }
        all
    }

    pub fn labels(self) -> Node<'a> {
        self.template.at("metadata.labels")
    }

    /// Where they read this version of a ConfigMap or a Secret. Flagger's primary reads a copy instead.
    pub fn readings_of(self, source: Object) -> Vec<Reading<'a>> {
        if self.kind == Kind::FLAGGER_CANARY && is_tracked_by_flagger(source) {
            return Vec::new();
        }
        Reading::all(self.template).into_iter().filter(|reading| reading.source.is(source)).collect()
    }
}

impl fmt::Display for Pods<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the running pods of {} `{}`", self.kind.name, self.release)
    }
}

pub(super) fn is_release(object: Object) -> bool {
    object.is(Kind::ROLLOUT) || object.is(Kind::FLAGGER_CANARY)
}

/// The old and the new version of each object of these kinds that is known to be rewritten.
pub(super) fn rewritten<'a>(cx: &Context<'a>, kinds: &[Kind]) -> Vec<(Object<'a>, Object<'a>)> {
    let subject = cx.subject();
    let Some(before) = cx.before else {
        let previous = cx.previous.filter(|_| kinds.contains(&subject.kind()));
        return Vec::from_iter(previous.map(|previous| (previous, subject)));
    };
    let related = kinds.iter().flat_map(|kind| cx.related(*kind));
    let pairs = related.filter_map(|new| Some((before.find(new.kind(), new.namespace(), new.name())?, new)));
    pairs.filter(|(old, new)| old.json() != new.json()).collect()
}
