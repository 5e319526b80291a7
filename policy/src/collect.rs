//! Collects by inserting. `collect` sorts first, and each copy of a stable sort adds 6 KB to the
//! component.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

pub(crate) trait Collect: Iterator + Sized {
    fn into_set(self) -> BTreeSet<Self::Item>
    where
        Self::Item: Ord,
    {
        let mut set = BTreeSet::new();
        set.extend(self);
        set
    }

    /// Of entries with the same key, the last is kept.
    fn into_map<K: Ord, V>(self) -> BTreeMap<K, V>
    where
        Self: Iterator<Item = (K, V)>,
    {
        let mut map = BTreeMap::new();
        map.extend(self);
        map
    }

    fn into_object<K: Into<String>>(self) -> Value
    where
        Self: Iterator<Item = (K, Value)>,
    {
        let mut object = Map::new();
        object.extend(self.map(|(key, value)| (key.into(), value)));
        object.into()
    }
}

impl<I: Iterator> Collect for I {}
