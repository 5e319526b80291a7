//! What the rules about Argo CD's self-heal share.

use crate::model::argocd::{Application, Coverage, SETTINGS_NAME};
use crate::rules::prelude::*;
use crate::rules::report::Report;

pub(super) const ROLLOUTS_CONTROLLER: &str = "rollouts-controller";

/// The self-healing Application that syncs an object.
#[derive(Clone, Copy)]
pub(super) struct Healer<'a> {
    pub application: Application<'a>,
    self_heal: Node<'a>,
}

/// A field that an Application will put back.
pub(super) struct Reset<'a> {
    healer: Healer<'a>,
    pub field: Node<'a>,
    coverage: Coverage<'a>,
}

impl<'a> Healer<'a> {
    pub fn of(object: Object<'a>, cx: &Context<'a>) -> Option<Self> {
        let application = Application::of(cx.deployer_of(object)?)?;
        Some(Self { application, self_heal: application.self_heal()? })
    }

    /// The first of an object's `fields` that is put back after `writer` changes it. One that is
    /// ignored is still put back by a sync, unless one of the sync options `protections` is on.
    pub fn reset(
        self,
        fields: &[Node<'a>],
        writer: &str,
        protections: &[&str],
        cx: &Context<'a>,
    ) -> Option<Reset<'a>> {
        /// Enough to judge an expression, without work that grows with the square of a huge route.
        const MOST_FIELDS: usize = 64;

        let object = fields.first()?.object();
        let settings = cx.find(Kind::CONFIG_MAP, Namespace::ANY, SETTINGS_NAME);
        if settings.is_some_and(|settings| Application::may_be_ignored_by(settings, object)) {
            return None;
        }
        let is_protected = protections.iter().any(|option| self.application.has_sync_option(option, object));
        let resets = fields.iter().take(MOST_FIELDS).map(|&field| Reset {
            healer: self,
            field,
            coverage: self.application.coverage(field, writer),
        });
        resets.min_by_key(Reset::is_ignored).filter(|reset| !(reset.is_ignored() && is_protected))
    }
}

impl Reset<'_> {
    /// Whether only a sync for some other reason puts it back.
    pub fn is_ignored(&self) -> bool {
        matches!(self.coverage, Coverage::Ignored(_))
    }

    /// Reports that the Application will do `what`, such as "undo each step".
    pub fn report<'c>(self, at: Node, what: &str, remedy: String, cx: &'c mut Context) -> Report<'c> {
        let application = self.healer.application.object;
        if let Coverage::Ignored(entry) = self.coverage {
            let help = "add `RespectIgnoreDifferences=true` to its `syncPolicy.syncOptions`";
            let report = cx.report(at, format!("each sync of {application} will {what}"), help);
            return report.related(entry, "this hides the difference, but a sync still applies it");
        }
        let report = cx.report(at, format!("{application} self-heals, so it will {what}"), remedy);
        match self.coverage {
            Coverage::Missed(entry, reason) => report.related(entry, reason),
            _ => report.related(self.healer.self_heal, "self-heal is on"),
        }
    }
}
