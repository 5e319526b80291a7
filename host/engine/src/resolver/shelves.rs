//! Numbers of entries, filed by question.
//!
//! Only hashes are kept, so the shelves borrow nothing and copy no name. Two questions may share a
//! hash, so whoever takes an entry from a shelf confirms that it belongs there.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::question::Question;

#[derive(Default)]
pub struct Shelves {
    hasher: foldhash::quality::RandomState,
    by_topic: HashMap<u64, Shelf, RandomState>,
}

/// Numbers in rising order, each with the hash of its namespace.
enum Shelf {
    /// Nearly every topic has one entry.
    One(u64, [usize; 1]),
    Many(Box<ByNamespace>),
}

#[derive(Default)]
struct ByNamespace {
    all: Vec<usize>,
    within: HashMap<u64, Vec<usize>, RandomState>,
}

impl Shelves {
    pub fn with_capacity(topics: usize) -> Self {
        Self {
            by_topic: HashMap::with_capacity_and_hasher(topics, RandomState::default()),
            ..Self::default()
        }
    }

    pub fn file(&mut self, question: Question, number: usize) {
        let (topic, namespace) = self.hashes(question);
        self.by_topic.entry(topic).or_insert(Shelf::One(namespace, [number])).add(namespace, number);
    }

    /// An entry is taken off all of its shelves together, or none.
    pub fn unfile(&mut self, question: Question, number: usize) {
        let (topic, namespace) = self.hashes(question);
        if self.by_topic.get_mut(&topic).is_some_and(|shelf| shelf.remove(namespace, number)) {
            self.by_topic.remove(&topic);
        }
    }

    /// Those filed in exactly the question's namespace, then those that only may be in it.
    pub fn find(&self, question: Question) -> Option<[&[usize]; 2]> {
        let (topic, namespace) = self.hashes(question);
        let shelf = self.by_topic.get(&topic)?;
        let possible = match question.namespace {
            Some(_) => shelf.within(self.hasher.hash_one(None::<&str>)),
            None => shelf.all(),
        };
        Some([shelf.within(namespace), possible])
    }

    fn hashes(&self, question: Question) -> (u64, u64) {
        (self.hasher.hash_one(question.topic), self.hasher.hash_one(question.namespace))
    }
}

impl Shelf {
    fn all(&self) -> &[usize] {
        match self {
            Self::One(_, only) => only,
            Self::Many(lists) => &lists.all,
        }
    }

    fn within(&self, namespace: u64) -> &[usize] {
        match self {
            Self::One(own, only) if *own == namespace => only,
            Self::One(..) => &[],
            Self::Many(lists) => lists.within.get(&namespace).map_or(&[], Vec::as_slice),
        }
    }

    fn add(&mut self, namespace: u64, number: usize) {
        match self {
            Self::One(own, [only]) if (*own, *only) == (namespace, number) => {}
            &mut Self::One(own, [only]) => {
                *self = Self::Many(Box::default());
                self.add(own, only);
                self.add(namespace, number);
            }
            Self::Many(lists) => {
                for list in [&mut lists.all, lists.within.entry(namespace).or_default()] {
                    if let Err(place) = list.binary_search(&number) {
                        list.insert(place, number);
                    }
                }
            }
        }
    }

    /// Returns whether that leaves it empty.
    fn remove(&mut self, namespace: u64, number: usize) -> bool {
        let take_from = |list: &mut Vec<usize>| {
            if let Ok(place) = list.binary_search(&number) {
                list.remove(place);
            }
            list.is_empty()
        };
        match self {
            Self::One(_, [only]) => *only == number,
            Self::Many(lists) => {
                if lists.within.get_mut(&namespace).is_some_and(take_from) {
                    lists.within.remove(&namespace);
                }
                take_from(&mut lists.all)
            }
        }
    }
}
