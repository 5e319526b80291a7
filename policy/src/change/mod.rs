//! Says what a change does to one release.
//!
//! A `Review` collects causes: from the release's own fields (`rollout`, `flagger`), and from the objects
//! around its pods (`configuration`, `routing`). `refusal` adds what will not be accepted.

mod cause;
mod configuration;
mod flagger;
mod needs;
mod reason;
mod refusal;
mod review;
mod rollout;
mod routing;
mod safeguards;
mod template;

use crate::api::change::{Consequence, Request, Revision};
use crate::api::validate::Reference;
use crate::api::{InvalidInput, Setting};
use crate::model::{Document, Given, Kind, Object};
use crate::settings::Settings;
use crate::traffic::plan::plan;
use cause::Effect;
use review::Review;

/// More than this help no reader, and an answer must stay small.
const MOST_CAUSES: usize = 100;

/// What [`judge`] needs beside a release, or beside an object that one leads to.
pub fn references(subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, InvalidInput> {
    let subject = Document::parse_to_any_depth(subject)?.in_namespace(Settings::parse(settings)?.namespace);
    Ok(needs::of(subject.object()))
}

/// What the change does. `None` if it does not touch the release.
pub fn judge(request: &Request) -> Result<Option<Consequence>, InvalidInput> {
    let settings = Settings::parse(&request.settings)?;
    settings.owners.check_range(request.after.related.len())?;
    let (earlier, later) = (parse(&request.before, &settings)?, parse(&request.after, &settings)?);
    let (before, after) = (Given::new(&earlier), Given::new(&later));
    let (old, new) = (release_of(&request.before, &before)?, release_of(&request.after, &after)?);
    let release = new.or(old).ok_or_else(|| InvalidInput::new("neither side of the change has a release"))?;

    let mut review = Review::new(release, &before, &after, &settings);
    match (old, new) {
        (Some(old), Some(new)) => compare(&mut review, old, new)?,
        (None, _) => review.add(release, "", Effect::Created, format!("{release} is created")),
        (_, None) => review.add(release, "", Effect::Removed, format!("{release} is deleted")),
    }
    let findings = if new.is_some() { refusal::find(&mut review, old, &later)? } else { Vec::new() };

    let effects = Effect::ALL.into_iter().filter(|effect| review.has(*effect));
    let effects = Vec::from_iter(effects);
    let Some(&effect) = effects.first() else { return Ok(None) };
    let causes = review.causes_in_order();
    let will_start = effect != Effect::Refused && effects.contains(&Effect::Starts);
    let lost_safeguards = if old.and(new).is_some() { safeguards::lost(&before, &after) } else { Vec::new() };
    // What runs comes last, so that the plan takes from it only what the manifests leave out.
    let around = Vec::from_iter(later[1..].iter().map(Document::object).chain(old));
    Ok(Some(Consequence {
        object: release.id(),
        effect: effect.name().to_owned(),
        reason: reason::of(release, effect, &causes, &lost_safeguards),
        causes: causes.into_iter().take(MOST_CAUSES).collect(),
        lost_safeguards,
        findings,
        plan: will_start.then(|| plan(release, &around, &[]).ok()).flatten(),
    }))
}

fn compare<'a>(review: &mut Review<'a>, old: Object<'a>, new: Object<'a>) -> Result<(), InvalidInput> {
    if !old.is_named(new.kind(), new.namespace(), new.name()) {
        let message =
            format!("the release before the change is not this {new}, but {old} or one in another namespace");
        return Err(InvalidInput::at(new.at("metadata.name"), message));
    }
    if new.is(Kind::ROLLOUT) {
        rollout::compare(review);
    } else {
        flagger::compare(review);
    }
    configuration::compare(review);
    routing::compare(review);
    Ok(())
}

/// The release comes first. An empty object stands in for one that is absent.
fn parse<'a>(revision: &'a Revision, settings: &Settings<'a>) -> Result<Vec<Document<'a>>, InvalidInput> {
    let release = revision.release.as_deref().unwrap_or("{}");
    let objects = [release].into_iter().chain(revision.related.iter().map(String::as_str));
    let document = |(json, number)| {
        Ok(Document::parse_to_any_depth(json)?.in_namespace(settings.namespace).numbered(number))
    };
    objects.zip(0..).map(document).collect()
}

fn release_of<'a>(revision: &Revision, given: &Given<'a>) -> Result<Option<Object<'a>>, InvalidInput> {
    match revision.release.as_ref().map(|_| given.subject()) {
        Some(other) if !other.is(Kind::ROLLOUT) && !other.is(Kind::FLAGGER_CANARY) => {
            Err(InvalidInput::at(other.at("kind"), "only a Rollout or a Flagger Canary is a release"))
        }
        release => Ok(release),
    }
}
