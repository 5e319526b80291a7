//! What Argo CD does to a field that another controller has written.

use crate::model::argocd::{Application, Coverage, PARAMETERS_NAME, SETTINGS_NAME, SyncOptions};
use crate::rules::prelude::*;
use crate::rules::report::Report;

/// An object, with the Application that syncs it.
#[derive(Clone, Copy)]
pub(super) struct Synced<'a> {
    pub object: Object<'a>,
    pub application: Application<'a>,
    pub options: SyncOptions<'a>,
    /// Whether a field that the manifest leaves out of an atomic list or map counts as a difference.
    pub compares_server_side: bool,
    settings: Option<Object<'a>>,
}

/// A field that a sync will put back.
pub(super) struct Reset<'a> {
    application: Application<'a>,
    pub field: Node<'a>,
    coverage: Coverage<'a>,
}

impl<'a> Synced<'a> {
    pub fn of(object: Object<'a>, cx: &Context<'a>) -> Option<Self> {
        let application = Application::of(cx.deployer_of(object)?)?;
        let options = SyncOptions::of(Some(application), object);
        let config_map = |name| cx.find(Kind::CONFIG_MAP, Namespace::ANY, name);
        let compares_server_side = options.compares_server_side(config_map(PARAMETERS_NAME));
        Some(Self { object, application, options, compares_server_side, settings: config_map(SETTINGS_NAME) })
    }

    /// The first of a workload's `fields` that is put back after `writer` changes it. Each release
    /// changes the workload, so no sync skips it.
    pub fn reset_in_workload(self, fields: &[Node<'a>], writer: &str) -> Option<Reset<'a>> {
        let reset = self.least_ignored(fields, writer)?;
        (!(reset.is_ignored() && self.options.respects_ignored())).then_some(reset)
    }

    /// The same for an object that a release leaves as it is, where a change to the fields is a difference.
    pub fn reset_of_compared(self, fields: &[Node<'a>], writer: &str) -> Option<Reset<'a>> {
        let reset = self.reset_in_workload(fields, writer)?;
        (!(reset.is_ignored() && self.options.skips_what_is_in_sync())).then_some(reset)
    }

    /// The same for fields that the manifest leaves out, and that a client-side comparison does not see.
    pub fn reset_of_left_out(self, fields: &[Node<'a>], writer: &str) -> Option<Reset<'a>> {
        let is_skipped = self.options.skips_what_is_in_sync() && !self.compares_server_side;
        self.reset_of_compared(fields, writer).filter(|_| !is_skipped)
    }

    fn least_ignored(self, fields: &[Node<'a>], writer: &str) -> Option<Reset<'a>> {
        /// Enough to judge an expression, without work that grows with the square of a huge route.
        const MOST_FIELDS: usize = 64;

        if self.settings.is_some_and(|settings| Application::may_be_ignored_by(settings, self.object)) {
            return None;
        }
        let application = self.application;
        let reset = |&field| Reset { application, field, coverage: application.coverage(field, writer) };
        fields.iter().take(MOST_FIELDS).map(reset).min_by_key(Reset::is_ignored)
    }
}

impl Reset<'_> {
    /// Whether only a sync for some other reason puts it back.
    pub fn is_ignored(&self) -> bool {
        matches!(self.coverage, Coverage::Ignored(_))
    }

    /// Reports that a self-healing Application will do `what`, such as "undo each step". `option` is the
    /// sync option that an ignored field lacks, and `remedy` is for one that is not ignored.
    pub fn report<'c>(
        self,
        at: Node,
        what: &str,
        option: &str,
        remedy: &str,
        cx: &'c mut Context,
    ) -> Report<'c> {
        let application = self.application.object;
        if let Coverage::Ignored(entry) = self.coverage {
            let report =
                cx.report(at, format!("each sync of {application} will {what}"), advice_to_set(option));
            return report.related(entry, "this hides the diff, but a sync still applies it");
        }
        let report = cx.report(at, format!("self-heal in {application} will {what}"), remedy);
        match (self.coverage, self.application.self_heal()) {
            (Coverage::Missed(entry, reason), _) => report.related(entry, reason),
            (_, Some(self_heal)) => report.related(self_heal, "self-heal is on"),
            _ => report,
        }
    }
}

pub(super) fn advice_to_set(option: &str) -> String {
    format!("add `{option}=true` to its `syncPolicy.syncOptions`")
}
