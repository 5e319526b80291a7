//! A Rollout's part of a VirtualService or Ingress that many Rollouts share.
//!
//! If each of a thousand Rollouts read all thousand routes, the time would be their square. So a sandbox
//! keeps an outline of the last few large objects, and a call reads only the routes that concern it. Each
//! route keeps its place in the list. The answer is that for the whole object, which a test holds it to.

mod outline;
mod routes;

use crate::api::InvalidInput;
use crate::model::Document;
use crate::model::rollout::Canary;
use crate::routers;
use outline::Outline;

/// Less than this is read sooner than it is cut.
const LEAST_BYTES: usize = 8 << 10;

/// An object without most items of one list.
struct Excerpt {
    json: String,
    /// A JSON Pointer.
    list: String,
    /// Where each item that is left was in the list.
    places: Vec<u32>,
}

/// What to read in place of some of a call's related objects.
#[derive(Default)]
pub(crate) struct Excerpts(Vec<Option<Excerpt>>);

impl Excerpts {
    /// Answers from excerpts where that is quicker, and from the whole objects if it `needs_whole`. So
    /// does a refusal, which may count or list all routes.
    pub fn answer<T>(
        subject: &str,
        related: &[String],
        answer_from: impl Fn(&Self) -> Result<T, InvalidInput>,
        needs_whole: impl Fn(&T, &Self) -> bool,
    ) -> Result<T, InvalidInput> {
        let quick = Self::of(subject, related).and_then(|excerpts| {
            answer_from(&excerpts).ok().filter(|answer| !needs_whole(answer, &excerpts))
        });
        quick.map_or_else(|| answer_from(&Self::default()), Ok)
    }

    /// `None` if every object must be read whole.
    fn of(subject: &str, related: &[String]) -> Option<Self> {
        related.iter().find(|json| json.len() >= LEAST_BYTES)?;
        let subject = Document::parse_to_any_depth(subject).ok()?;
        let canary = Canary::of(subject.object())?;
        let (names, objects) =
            (routes::names_of(canary)?, routers::routing_objects(&routers::used_by(canary)));
        let cut = |json: &String| {
            let outline =
                Some(json).filter(|json| json.len() >= LEAST_BYTES).and_then(|it| Outline::of(it))?;
            objects.iter().any(|named| outline.is(*named)).then(|| outline.excerpt(&names))
        };
        let excerpts = Vec::from_iter(related.iter().map(cut));
        excerpts.iter().any(Option::is_some).then_some(Self(excerpts))
    }

    pub fn has(&self, index: usize) -> bool {
        matches!(self.0.get(index), Some(Some(_)))
    }

    /// The related object with this index, which is `json` as a whole.
    pub fn parse<'a>(
        &'a self,
        index: usize,
        json: &'a str,
        parse: fn(&'a str) -> Result<Document<'a>, InvalidInput>,
    ) -> Result<Document<'a>, InvalidInput> {
        match self.0.get(index) {
            Some(Some(Excerpt { json, list, places })) => Ok(parse(json)?.with_places(list, places)),
            _ => parse(json),
        }
    }
}
