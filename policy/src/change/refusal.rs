//! Asks the rules what the API server or the controller will not accept, and what harms running pods.

use super::cause::Effect;
use super::review::Review;
use crate::api::InvalidInput;
use crate::api::validate::{Finding, Severity};
use crate::model::{Document, Object};
use crate::rules::{Context, is_rejection};
use crate::settings::{Absent, Settings};
use crate::transition::as_applied;

/// Adds a cause for each refusal, and returns the findings that only a change can have. `later` holds
/// the objects after it.
pub(super) fn find<'a>(
    review: &mut Review<'a>,
    old: Option<Object<'a>>,
    later: &'a [Document<'a>],
) -> Result<Vec<Finding>, InvalidInput> {
    let mut findings = Vec::new();
    for (old, new) in review.updates.clone() {
        for finding in of_update(review, old, new, later)? {
            if finding.severity == Severity::Error {
                refuse(review, &finding);
            }
            findings.push(finding);
        }
    }
    let against_running = Context::new(later, old, review.settings).run_against(review.before);
    against_running
        .iter()
        .filter(|finding| is_rejection(finding))
        .for_each(|finding| refuse(review, finding));
    findings.extend(against_running);

    // A release that the change leaves alone is not reported for its old faults.
    if review.is_touched() {
        let faults = Context::new(later, None, review.settings).run();
        faults.iter().filter(|finding| is_rejection(finding)).for_each(|finding| refuse(review, finding));
    }
    Ok(findings)
}

fn refuse(review: &mut Review, finding: &Finding) {
    let object = review.after.numbered(finding.location.object);
    review.add(object, &finding.location.path, Effect::Refused, finding.message.clone());
}

/// The `update/` findings on one object.
fn of_update(
    review: &Review,
    old: Object,
    new: Object,
    later: &[Document],
) -> Result<Vec<Finding>, InvalidInput> {
    let namespace = review.settings.namespace;
    // The rules judge object 0, so `new` and the release trade places.
    let traded = |number: u32| match number {
        0 => new.number(),
        _ if number == new.number() => 0,
        _ => number,
    };
    let mut documents = Vec::new();
    for number in (0..).take(later.len()) {
        let json = later[traded(number) as usize].object().json();
        documents.push(Document::parse_to_any_depth(json)?.in_namespace(namespace).numbered(number));
    }
    let previous = if old.is_live() { old.json().to_owned() } else { as_applied(old) };
    let previous = Document::parse_to_any_depth(&previous)?.in_namespace(namespace);

    let settings = Settings {
        owners: review.settings.owners.renumbered(traded),
        renames: Vec::new(),
        base_containers: None,
        absent: Absent::default(),
        installations: Vec::new(),
        enabled: review.settings.enabled.clone(),
        ..*review.settings
    };
    let mut findings = Context::new(&documents, Some(previous.object()), &settings).run_update();
    findings.retain(|finding| finding.severity > Severity::Note);
    for finding in &mut findings {
        let places =
            [&mut finding.location].into_iter().chain(&mut finding.related).map(|place| &mut place.object);
        places
            .chain(finding.fix.iter_mut().map(|edit| &mut edit.object))
            .for_each(|number| *number = traded(*number));
    }
    Ok(findings)
}
