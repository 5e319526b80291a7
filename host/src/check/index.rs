//! Answers references, nearest object first, without a scan for each subject.

use std::collections::HashMap;
use std::ops::Range;

use foldhash::fast::RandomState;
use rollguard::validate::{Reference, Target};

use super::Entry;
use super::listed::Listed;
use super::scopes::Scopes;
use crate::input::Manifests;

/// The most objects that answer a reference with no name, and the most that are looked at for it.
/// They keep a check linear when thousands of objects match.
pub const MOST_MATCHES: usize = 32;
const MOST_CANDIDATES: usize = 256;

pub struct Index<'a> {
    /// The input in order of path, then the live objects.
    entries: &'a [Entry],
    inputs: usize,
    default_namespace: Option<&'a str>,
    scopes: Scopes,
    lists: HashMap<Key<'a>, Listed<'a>, RandomState>,
}

type Kind<'a> = (&'a str, &'a str);

/// A kind, a namespace and a name.
type Identity<'a> = (Kind<'a>, Option<&'a str>, &'a str);

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Named(Kind<'a>, &'a str),
    OfKind(Kind<'a>),
    /// Objects of the first kind that refer to an object of the second.
    Referring(Kind<'a>, Kind<'a>, &'a str),
}

impl<'a> Index<'a> {
    /// The first `inputs` of `entries` are the input, and the rest are live.
    pub fn new(entries: &'a [Entry], inputs: usize, default_namespace: Option<&'a str>) -> Self {
        let manifests: Vec<_> = entries[..inputs].iter().map(|entry| &entry.manifest).collect();
        let lists = HashMap::with_capacity_and_hasher(entries.len() * 2, RandomState::default());
        let mut index = Self { entries, inputs, default_namespace, scopes: Scopes::new(&manifests), lists };
        for (number, entry) in entries.iter().enumerate() {
            let (kind, namespace, name) = index.identity(number);
            index.add(Key::Named(kind, name), namespace, number);
            index.add(Key::OfKind(kind), namespace, number);
            for Reference { target, .. } in &entry.references {
                if let Some(name) = &target.name {
                    index.add(
                        Key::Referring(kind, kind_of(target), name),
                        target.namespace.as_deref(),
                        number,
                    );
                }
            }
        }
        index
    }

    /// The objects to check this one with.
    pub fn related(&self, subject: usize) -> Manifests {
        self.entries[subject].gather(subject, |from, reference| {
            let found = match &reference.target.name {
                Some(_) => Vec::from_iter(self.resolve(from, &reference.target)),
                None => self.search(from, reference),
            };
            found.into_iter().map(|number| (number, &self.entries[number])).collect()
        })
    }

    /// The one object that a name means to `from`.
    fn resolve(&self, from: usize, target: &'a Target) -> Option<usize> {
        self.nearest(from, (kind_of(target), target.namespace.as_deref(), target.name.as_deref()?))
    }

    /// `None` if there is no such object, or if different ones are equally near.
    fn nearest(&self, from: usize, (kind, namespace, name): Identity<'a>) -> Option<usize> {
        let key = Key::Named(kind, name);
        let nearest = self.nearest_first(from, &key, namespace).next()?;
        if let [only] = nearest {
            return Some(*only);
        }
        let candidates = || nearest.iter().rev().take(MOST_CANDIDATES).copied();
        let depth = candidates().map(|candidate| self.scopes.depth(candidate)).min()?;
        let mut tied = candidates().filter(|candidate| self.scopes.depth(*candidate) == depth);
        // In one file the last is the one that stays applied. Between files, a guess would raise
        // false alarms.
        let last = tied.next()?;
        let is_no_rival = |other: usize| {
            self.scopes.share_a_file(other, last) && self.identity(other) == self.identity(last)
                || self.entries[other].manifest.json == self.entries[last].manifest.json
        };
        tied.all(is_no_rival).then_some(last)
    }

    /// The objects that a reference with no name selects: of each name, only the nearest.
    fn search(&self, from: usize, reference: &'a Reference) -> Vec<usize> {
        let Reference { target, referring_to, .. } = reference;
        let (key, namespace) = match referring_to {
            Some(named) => {
                let name = named.name.as_deref().unwrap_or_default();
                (Key::Referring(kind_of(target), kind_of(named), name), &named.namespace)
            }
            None => (Key::OfKind(kind_of(target)), &target.namespace),
        };
        let mut found = Vec::new();
        let candidates = self.nearest_first(from, &key, namespace.as_deref()).flatten().copied();
        for candidate in candidates.take(MOST_CANDIDATES) {
            let is_new = found.iter().chain([&from]).all(|other| !self.may_be_the_same(*other, candidate));
            if is_new
                && may_match(self.identity(candidate).1, target.namespace.as_deref())
                && self.agree_on_names(from, candidate, referring_to.as_ref())
                && self.nearest(from, self.identity(candidate)).is_some()
            {
                found.push(candidate);
            }
            if found.len() == MOST_MATCHES {
                break;
            }
        }
        found
    }

    /// Whether `also`, and every name that both objects use, means the same object to both. It does
    /// not when one is in `prod/` and the other in `staging/`, each with its own Service of a name.
    fn agree_on_names(&self, a: usize, b: usize, also: Option<&'a Target>) -> bool {
        let names = |number: usize| {
            let targets = self.entries[number].references.iter().map(|reference| &reference.target);
            targets.filter(|target| target.name.is_some()).take(MOST_MATCHES)
        };
        let shared = names(b).filter(|theirs| names(a).any(|ours| ours == *theirs));
        shared.chain(also).all(|name| self.resolve(a, name) == self.resolve(b, name))
    }

    /// The listed entries in ever wider scopes around `from`, and last the live ones. In each scope,
    /// those in exactly that namespace come before those that only may be.
    fn nearest_first<'s>(
        &'s self,
        from: usize,
        key: &Key<'a>,
        namespace: Option<&'a str>,
    ) -> impl Iterator<Item = &'s [usize]> + use<'s, 'a> {
        let lists = self.lists.get(key).map(|listed| {
            [listed.within(namespace), if namespace.is_some() { listed.within(None) } else { listed.all() }]
        });
        lists.into_iter().flat_map(move |lists| {
            let scopes = self.scopes.around(from).chain(std::iter::once(self.inputs..self.entries.len()));
            scopes
                .flat_map(move |scope| lists.map(|list| part_within(list, &scope)))
                .filter(|part| !part.is_empty())
        })
    }

    fn may_be_the_same(&self, a: usize, b: usize) -> bool {
        let (a, b) = (self.identity(a), self.identity(b));
        a.2 == b.2 && a.0 == b.0 && may_match(a.1, b.1)
    }

    fn identity(&self, number: usize) -> Identity<'a> {
        let id = &self.entries[number].manifest.id;
        ((id.group(), &id.kind), id.namespace.as_deref().or(self.default_namespace), &id.name)
    }

    fn add(&mut self, key: Key<'a>, namespace: Option<&'a str>, number: usize) {
        self.lists.entry(key).or_insert(Listed::One(namespace, [number])).add(namespace, number);
    }
}

fn kind_of(target: &Target) -> Kind<'_> {
    (&target.group, &target.kind)
}

/// An object that names no namespace may be in any.
pub fn may_match(a: Option<&str>, b: Option<&str>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

fn part_within<'l>(list: &'l [usize], scope: &Range<usize>) -> &'l [usize] {
    &list[list.partition_point(|number| *number < scope.start)
        ..list.partition_point(|number| *number < scope.end)]
}
