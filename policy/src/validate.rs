//! Judges one object together with the objects around it.

use crate::api::validate::{Finding, Reference, Request, Rule};
use crate::api::{InvalidInput, Setting};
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
    let mut needs = if settings.is_audit { Needs::at_rest } else { Needs::of }(subject.object());
    members::collect(subject.object(), &settings, &mut needs);
    // Something else may deploy an object under the old name.
    for (named, _) in with_old_name(subject.object(), &settings.renames) {
        needs.want(named);
    }
    Ok(needs.into_references())
}

/// Every fault of the request's subject.
pub fn check(request: &Request) -> Result<Vec<Finding>, InvalidInput> {
    let (documents, settings) = read(request)?;
    // A finding about a field of the live version belongs at the same path of the subject.
    let previous = request.previous.as_ref().map(|json| parse(json, 0, &settings)).transpose()?;

    let previous = previous.as_ref().map(Document::object);
    Ok(Context::new(&documents, previous, &settings).run())
}

/// The subject and then the related objects, with the settings that hold for that subject.
pub(crate) fn read(request: &Request) -> Result<(Vec<Document<'_>>, Settings<'_>), InvalidInput> {
    let settings = Settings::parse(&request.settings)?;
    settings.owners.check_range(request.related.len())?;
    let objects = std::iter::once(&request.subject).chain(&request.related);
    let documents = objects
        .zip(0..)
        .map(|(json, number)| parse(json, number, &settings))
        .collect::<Result<Vec<_>, _>>()?;
    let settings = settings.for_subject(documents[0].object());
    Ok((documents, settings))
}

fn parse<'a>(json: &'a str, number: u32, settings: &Settings<'a>) -> Result<Document<'a>, InvalidInput> {
    Ok(Document::parse_to_any_depth(json)?.in_namespace(settings.namespace).numbered(number))
}
