//! A large object, taken apart once so that many excerpts can be put together.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Excerpt, routes};
use crate::model::{Document, Named, same_text};

/// A few of the other routes stay, for the rules that ask whether there are any.
const SAMPLES: usize = 4;

const MOST_KEPT: usize = 4;

/// Holds the place of the list. An object that has this text itself is read whole.
const GAP: &str = "rollguard/gap";

/// The text of an object, and its outline if it has one.
type Kept = (String, Option<Rc<Outline>>);

thread_local! {
    /// Found by their whole text, so that none can be stale.
    static KEPT: RefCell<Vec<Kept>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub struct Outline {
    kind: String,
    name: String,
    list: String,
    before: String,
    after: String,
    /// The text of each item, and its names.
    items: Vec<(String, Vec<String>)>,
    by_name: BTreeMap<String, Vec<usize>>,
    for_all: BTreeSet<usize>,
}

impl Outline {
    pub fn of(json: &str) -> Option<Rc<Self>> {
        KEPT.with_borrow_mut(|kept| {
            if let Some((_, outline)) = kept.iter().find(|(text, _)| same_text(text, json)) {
                return outline.clone();
            }
            let may_route = json.contains("\"VirtualService\"") || json.contains("\"Ingress\"");
            let outline = may_route.then(|| Self::new(json)).flatten().map(Rc::new);
            kept.truncate(MOST_KEPT - 1);
            kept.insert(0, (json.to_owned(), outline.clone()));
            outline
        })
    }

    fn new(json: &str) -> Option<Self> {
        let document = Document::parse(json).ok().filter(|_| !json.contains(GAP))?;
        let object = document.object();
        let list = routes::list_of(object).filter(|list| list.is_list())?;
        let mut frame = object.root().to_value();
        *frame.pointer_mut(&list.pointer())? = vec![GAP].into();
        let frame = frame.to_string();
        let (before, after) = frame.split_once(&format!("\"{GAP}\""))?;
        let mut outline = Self {
            kind: object.kind().name.to_owned(),
            name: object.name().to_owned(),
            list: list.pointer(),
            before: before.to_owned(),
            after: after.to_owned(),
            ..Self::default()
        };
        for (place, item) in list.items().enumerate() {
            if place < SAMPLES || routes::concerns_all(item) {
                outline.for_all.insert(place);
            }
            let names = Vec::from_iter(routes::names_in(item).into_iter().map(str::to_owned));
            names.iter().for_each(|name| outline.by_name.entry(name.clone()).or_default().push(place));
            outline.items.push((item.to_value().to_string(), names));
        }
        Some(outline)
    }

    pub fn is(&self, named: Named) -> bool {
        named.kind.name == self.kind && named.name == self.name
    }

    /// The items that have one of `names`, and those that share a name with them, as a subset's host.
    pub fn excerpt(&self, names: &[&str]) -> Excerpt {
        let named = |name: &str| self.by_name.get(name).into_iter().flatten().copied();
        let mut places = self.for_all.clone();
        let mut near = BTreeSet::new();
        for place in names.iter().flat_map(|name| named(name)) {
            near.extend(self.items[place].1.iter().map(String::as_str));
        }
        places.extend(near.into_iter().flat_map(named));
        let items = Vec::from_iter(places.iter().map(|place| self.items[*place].0.as_str()));
        Excerpt {
            json: format!("{}{}{}", self.before, items.join(","), self.after),
            list: self.list.clone(),
            places: places.into_iter().map(|place| place as u32).collect(),
        }
    }
}
