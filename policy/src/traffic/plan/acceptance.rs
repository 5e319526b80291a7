//! Refuses to plan a release that will never run.

use crate::api::validate::{Finding, Request};
use crate::api::{InvalidInput, Setting};
use crate::model::{Kind, Object};
use crate::rules::is_rejection;
use crate::validate;

/// The faults that make the figures of a step wrong.
const IN_STEPS: [&str; 3] =
    ["rollout/invalid-pause-duration", "rollout/invalid-step", "rollout/set-weight-out-of-range"];

/// Fails at the first fault for which `subject` will be rejected.
///
/// People also plan a bare strategy, to try steps out. Only its steps are judged, and the note says so.
pub(crate) fn check_acceptance(
    subject: Object,
    related: &[Object],
    settings: &[Setting],
) -> Result<Option<String>, InvalidInput> {
    let is_rollout = subject.is(Kind::ROLLOUT);
    let parts: &[&str] = if is_rollout { &["template", "workloadRef"] } else { &["service"] };
    let is_bare = parts.iter().all(|part| subject.spec().find(part).is_none());

    let is_other = |object: &&Object| !object.is_named(subject.kind(), subject.namespace(), subject.name());
    let others = Vec::from_iter(related.iter().filter(is_other));
    let findings = validate::check(&Request {
        subject: subject.json().to_owned(),
        previous: None,
        related: others.iter().map(|object| object.json().to_owned()).collect(),
        settings: settings.to_vec(),
    })?;
    let counts =
        |finding: &Finding| is_rejection(finding) && (!is_bare || IN_STEPS.contains(&&*finding.rule));
    let Some(Finding { rule, message, location, .. }) = findings.into_iter().find(counts) else {
        let note = "this Rollout has no pod template, so the controller will reject it as it stands";
        return Ok((is_bare && is_rollout).then(|| note.to_owned()));
    };
    let at_fault = (location.object as usize).checked_sub(1).map_or(subject, |index| *others[index]);
    Err(InvalidInput {
        message: format!("no release will run: {message} ({rule})"),
        object: Some(at_fault.id()),
        path: location.path,
    })
}
