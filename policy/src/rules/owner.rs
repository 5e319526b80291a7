//! What deploys an object.

use super::prelude::*;
use crate::apply::Sender;
use crate::model::argocd::{self, Application};

impl<'a> Context<'a> {
    /// Who applies `object`.
    pub(super) fn sender_of(&self, object: Object<'a>) -> Sender<'a> {
        Sender { manager: self.settings.field_manager, deployer: self.deployer_of(object) }
    }

    /// The Application, Flux Kustomization or HelmRelease that deploys `object`. The `owners` setting
    /// decides; for an object that it does not name, an Application that it does not name is guessed.
    pub(super) fn deployer_of(&self, object: Object<'a>) -> Option<Object<'a>> {
        let (owners, subject) = (&self.settings.owners, self.subject());
        if let Some(number) = owners.deployer_of(object.number()) {
            return self.given.get(number);
        }
        let applications = Application::KINDS.into_iter().flat_map(|kind| self.related(kind));
        let unnamed = applications.filter(|application| !owners.is_deployer(application.number()));
        let candidates: Vec<_> = unnamed.filter_map(Application::of).collect();

        // Only the subject's file is known, and manifests in its namespace are taken to go with it.
        let is_beside = !object.is_live() && object.namespace().may_be(subject.namespace());
        let goes_with_subject = is_beside && owners.deployer_of(subject.number()).is_none();
        let owner = if goes_with_subject || object.number() == subject.number() {
            argocd::owner_of(subject, self.settings.source_path, &candidates)
        } else {
            argocd::owner_of(object, None, &candidates)
        };
        Some(owner?.object)
    }
}
