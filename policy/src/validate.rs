//! Judges one object together with the objects around it.

use crate::api::validate::{Finding, Location, Reference, Request, Rule, Severity};
use crate::api::{InvalidInput, Setting};
use crate::excerpt::Excerpts;
use crate::model::Document;
use crate::references::{Needs, members, with_old_name};
use crate::rules::{self, Context};
use crate::settings::Settings;

/// Every rule that [`check`] can report, in order of id.
pub fn rules() -> Vec<Rule> {
    let mut described: Vec<_> = rules::all().map(rules::Rule::describe).collect();
    described.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    described
}

/// What [`check`] needs beside this subject.
pub fn references(subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, InvalidInput> {
    let settings = Settings::parse(settings)?;
    let subject = Document::parse_to_any_depth(subject)?.in_namespace(settings.namespace);
    let is_doubtful = members::is_doubtful(subject.object(), &settings);
    // What only an update needs also helps a doubtful object to find its release.
    let is_at_rest = settings.is_audit || settings.given_kinds.is_some() && !is_doubtful;
    let mut needs = if is_at_rest { Needs::at_rest } else { Needs::of }(subject.object());
    if is_doubtful {
        members::collect(subject.object(), &mut needs);
    }
    // Something else may deploy an object under the old name.
    for (named, _) in with_old_name(subject.object(), &settings.renames) {
        needs.want(named);
    }
    if let Some(kinds) = settings.given_kinds {
        needs.search_only(kinds);
    }
    Ok(needs.into_references())
}

/// Every fault of the request's subject.
pub fn check(request: &Request) -> Result<Vec<Finding>, InvalidInput> {
    // An error in the shared object may count or list all of its routes.
    let needs_whole = |found: &Vec<Finding>, excerpts: &Excerpts| {
        let is_in_excerpt =
            |at: &Location| at.object.checked_sub(1).is_some_and(|index| excerpts.has(index as usize));
        let mut errors = found.iter().filter(|finding| finding.severity == Severity::Error);
        errors.any(|error| is_in_excerpt(&error.location) || error.related.iter().any(is_in_excerpt))
    };
    Excerpts::answer(&request.subject, &request.related, |excerpts| judge(request, excerpts), needs_whole)
}

fn judge(request: &Request, excerpts: &Excerpts) -> Result<Vec<Finding>, InvalidInput> {
    let (documents, settings) = read(request, excerpts)?;
    // A finding about a field of the live version belongs at the same path of the subject.
    let previous = request.previous.as_ref().map(|json| parse(json, &settings)).transpose()?;

    let previous = previous.as_ref().map(Document::object);
    Ok(Context::new(&documents, previous, &settings).run())
}

/// The subject and then the related objects, with the settings that hold for that subject.
pub(crate) fn read<'a>(
    request: &'a Request,
    excerpts: &'a Excerpts,
) -> Result<(Vec<Document<'a>>, Settings<'a>), InvalidInput> {
    let settings = Settings::parse(&request.settings)?;
    settings.owners.check_range(request.related.len())?;
    let mut documents = Vec::with_capacity(request.related.len() + 1);
    documents.push(parse(&request.subject, &settings)?);
    for (index, json) in request.related.iter().enumerate() {
        let document = excerpts.parse(index, json, Document::parse_to_any_depth)?;
        documents.push(document.in_namespace(settings.namespace).numbered(index as u32 + 1));
    }
    let settings = settings.for_subject(documents[0].object());
    Ok((documents, settings))
}

fn parse<'a>(json: &'a str, settings: &Settings<'a>) -> Result<Document<'a>, InvalidInput> {
    Ok(Document::parse_to_any_depth(json)?.in_namespace(settings.namespace))
}
