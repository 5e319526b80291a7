//! Releases that can hang or never roll back.

mod analysis_without_templates;
mod auto_promotion_ignored;
mod deadline_too_short;
mod no_deadline_abort;
mod no_readiness_probe;
mod unknown_probe_port;

use super::family::{Family, register};
use super::prelude::*;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        analysis_without_templates,
        auto_promotion_ignored,
        deadline_too_short,
        no_deadline_abort,
        no_readiness_probe,
        unknown_probe_port
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    subject.is(Kind::ROLLOUT)
}
