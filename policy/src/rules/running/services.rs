//! The Services that send traffic to running pods, and are rewritten.

use super::pods::{Pods, rewritten};
use crate::model::rollout::POD_HASH_LABEL;
use crate::model::selector::{service_selects, unmatched_labels};
use crate::rules::prelude::*;

/// A Service that selects `pods` until the change.
pub(super) struct Serving<'a> {
    pub pods: Pods<'a>,
    /// `None` if only its Rollout's live version shows that it exists.
    pub old: Option<Object<'a>>,
    pub new: Object<'a>,
}

impl<'a> Serving<'a> {
    /// Leaves out a canary or preview Service, which is meant for the next version.
    pub fn all(cx: &Context<'a>) -> Vec<Self> {
        let mut all = Vec::new();
        for pods in Pods::all(cx).into_iter().filter(|pods| pods.kind == Kind::ROLLOUT) {
            for (old, new) in rewritten(cx, &[Kind::SERVICE]) {
                let is_beside = old.namespace().may_be(pods.template.object().namespace());
                if is_beside && service_selects(old, pods.labels()) {
                    all.push(Self { pods, old: Some(old), new });
                }
            }
            let live_rollout = cx.previous.and_then(Rollout::of).filter(|_| cx.before.is_none());
            for name in live_rollout.into_iter().flat_map(Rollout::managed_services) {
                let manifest = cx.named_by(Kind::SERVICE, name).filter(|service| !service.is_live());
                all.extend(manifest.map(|new| Self { pods, old: None, new }));
            }
        }
        all.retain(|serving| {
            !serving.rollout(cx).is_some_and(|rollout| rollout.previews_with(serving.new.name()))
        });
        all
    }

    /// The pods' Rollout as it will be.
    pub fn rollout(&self, cx: &Context<'a>) -> Option<Rollout<'a>> {
        cx.find(Kind::ROLLOUT, self.new.namespace(), self.pods.release).map(Rollout)
    }

    /// The first label of the new selector that the pods lack.
    pub fn unmatched(&self) -> Option<Node<'a>> {
        let mut unmatched = unmatched_labels(self.new.at("spec.selector"), self.pods.labels());
        unmatched.find(|label| label.key() != Some(POD_HASH_LABEL))
    }
}
