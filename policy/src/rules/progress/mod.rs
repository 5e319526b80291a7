//! Releases that can hang or never roll back.

use crate::model::Kind;

family! {
    concerns: |subject, _| subject.is(Kind::ROLLOUT);
    analysis_without_templates,
    auto_promotion_ignored,
    deadline_too_short,
    no_deadline_abort,
    no_readiness_probe,
    unknown_probe_port,
}
