//! The entries under one key of the index.

use std::collections::HashMap;

use foldhash::fast::RandomState;

/// Numbers of entries, in rising order.
pub enum Listed<'a> {
    /// Nearly every key has one entry.
    One(Option<&'a str>, [usize; 1]),
    Many(Box<ByNamespace<'a>>),
}

#[derive(Default)]
pub struct ByNamespace<'a> {
    all: Vec<usize>,
    within: HashMap<Option<&'a str>, Vec<usize>, RandomState>,
}

impl<'a> Listed<'a> {
    pub fn all(&self) -> &[usize] {
        match self {
            Self::One(_, only) => only,
            Self::Many(lists) => &lists.all,
        }
    }

    pub fn within(&self, namespace: Option<&'a str>) -> &[usize] {
        match self {
            Self::One(own, only) if *own == namespace => only,
            Self::One(..) => &[],
            Self::Many(lists) => lists.within.get(&namespace).map_or(&[], Vec::as_slice),
        }
    }

    pub fn add(&mut self, namespace: Option<&'a str>, number: usize) {
        match self {
            Self::One(own, [only]) if (*own, *only) == (namespace, number) => {}
            &mut Self::One(own, [only]) => {
                *self = Self::Many(Box::default());
                self.add(own, only);
                self.add(namespace, number);
            }
            Self::Many(lists) => {
                for list in [&mut lists.all, lists.within.entry(namespace).or_default()] {
                    if list.last() != Some(&number) {
                        list.push(number);
                    }
                }
            }
        }
    }
}
