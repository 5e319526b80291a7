//! Runs the rules on the objects of a request, which go by number.

use super::faults::Fault;
use super::levels::Levels;
use crate::api::admission::Request;
use crate::api::validate::Finding;
use crate::api::{InvalidInput, ObjectId};
use crate::model::Document;
use crate::rules::Context;
use crate::settings::{Accepted, Settings};

pub(super) const NEW: u32 = 0;
pub(super) const OLD: u32 = 1;

/// Reported for want of another object, whatever severity it is given.
pub(super) const NOT_FOUND: &str = "reference/not-found";

pub(super) struct Judge<'a> {
    request: &'a Request,
    settings: Settings<'a>,
    levels: Levels<'a>,
}

impl<'a> Judge<'a> {
    pub fn new(request: &'a Request) -> Result<Self, InvalidInput> {
        let (mut settings, levels) = (Settings::parse(&request.settings)?, Levels::of(&request.settings)?);
        settings.enabled.add(levels.rules_named());
        settings.accepted = Accepted::Always;
        settings.is_alone = request.scenes.is_empty();
        Ok(Self { request, settings, levels })
    }

    pub fn parse(&self, number: u32) -> Result<Document<'a>, InvalidInput> {
        let json = match number {
            NEW => self.request.object.as_ref(),
            OLD => self.request.old_object.as_ref(),
            _ => self.request.others.get(number as usize - 2),
        };
        let json = json.ok_or_else(|| no_such_object(number))?;
        Ok(Document::parse_to_any_depth(json)?.in_namespace(self.settings.namespace))
    }

    pub fn id(&self, number: u32) -> Result<ObjectId, InvalidInput> {
        Ok(self.parse(number)?.object().id())
    }

    pub fn faults(&self, subject: u32, related: &[u32]) -> Result<Vec<Fault>, InvalidInput> {
        self.find(subject, self.parse(subject)?, related)
    }

    /// As [`faults`](Self::faults), of the new object when that is parsed already.
    pub fn faults_of(&self, new: Document<'a>, related: &[u32]) -> Result<Vec<Fault>, InvalidInput> {
        self.find(NEW, new, related)
    }

    /// The rules get no previous version: the `update/` family foretells the API server's own
    /// validation, which a request has passed before it gets here.
    fn find(&self, subject: u32, parsed: Document<'a>, related: &[u32]) -> Result<Vec<Fault>, InvalidInput> {
        let mut documents = vec![parsed];
        for (number, place) in related.iter().zip(1..) {
            documents.push(self.parse(*number)?.numbered(place));
        }
        let number_at = |place: u32| place.checked_sub(1).map_or(subject, |place| related[place as usize]);
        let own = Context::new(&documents, None, &self.settings).run_counting();
        let own = own.map(|(finding, unlisted)| (renumbered(finding, number_at), unlisted));

        let mut opinions = self.request.opinions.iter();
        let opinion = opinions.find(|opinion| opinion.subject == subject && opinion.related == related);
        let others = opinion.into_iter().flat_map(|opinion| &opinion.findings);
        let all = own.chain(others.map(|finding| (finding.clone(), Vec::new())));
        Ok(all.filter_map(|(finding, unlisted)| self.levels.apply(finding, &unlisted)).collect())
    }
}

pub(super) fn no_such_object(number: u32) -> InvalidInput {
    InvalidInput::new(match number {
        NEW => "the request has no `object`".to_owned(),
        _ => format!("there is no object number {number}"),
    })
}

fn renumbered(mut finding: Finding, number_at: impl Fn(u32) -> u32) -> Finding {
    let places = std::iter::once(&mut finding.location).chain(&mut finding.related);
    let numbers =
        places.map(|place| &mut place.object).chain(finding.fix.iter_mut().map(|edit| &mut edit.object));
    numbers.for_each(|number| *number = number_at(*number));
    finding
}
