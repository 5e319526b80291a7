//! Finds what an object needs, and what needs it, without a scan.
//!
//! A reference is a question and an object is an answer to a few. Both are filed under the hash of
//! the question, so either finds the other.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use rollguard::ObjectId;
use rollguard::validate::{Reference, Target};

use crate::check::{Entry, MOST_MATCHES, may_match};
use crate::input::{Manifest, Manifests};
use crate::serve::write::Resource;

/// The most objects that are judged again because one that they use is written.
const MOST_USERS: usize = 32;

/// Tells one object from another, whatever its API version.
pub type Identity = Arc<str>;

#[derive(Default)]
pub struct Index {
    entries: BTreeMap<Identity, Arc<Entry>>,
    answers: Shelves,
    askers: Shelves,
}

/// A version of one object to use in place of the cached one.
pub struct StandIn<'a> {
    of: &'a ObjectId,
    /// `None` for the time before it was created.
    version: Option<&'a Entry>,
}

impl<'a> StandIn<'a> {
    pub fn new(of: &'a Manifest, version: Option<&'a Entry>) -> Self {
        Self { of: &of.id, version }
    }
}

impl Index {
    /// Adds an object or replaces it.
    pub fn insert(&mut self, entry: Entry) {
        let (identity, entry) = (identity(&entry.manifest.id), Arc::new(entry));
        self.remove(&identity);
        self.answers.file(answered_by(&entry), &identity, &entry);
        self.askers.file(entry.references.iter().map(asked_by), &identity, &entry);
        self.entries.insert(identity, entry);
    }

    pub fn remove(&mut self, identity: &Identity) {
        let Some(entry) = self.entries.remove(identity) else { return };
        self.answers.unfile(answered_by(&entry), identity);
        self.askers.unfile(entry.references.iter().map(asked_by), identity);
    }

    pub fn manifests(&self) -> Manifests {
        self.entries.values().map(|entry| entry.manifest.clone()).collect()
    }

    /// The workload behind a Scale. The request names its resource and not its kind.
    pub fn scaled_by(&self, resource: &Resource, scale: &ObjectId) -> Option<Arc<Manifest>> {
        let kind = resource.resource.strip_suffix('s')?;
        Some(self.entries.get(&identity_of(&resource.group, kind, scale))?.manifest.clone())
    }

    /// The objects to check `subject` with.
    pub fn related<'a>(&'a self, subject: &'a Entry, stand_in: &StandIn<'a>) -> Manifests {
        subject.gather(subject, |asker, reference| {
            let cached = self.answers.find(asked_by(reference)).map(Arc::as_ref);
            let cached = cached.filter(|entry| !is_same(&entry.manifest.id, stand_in.of));
            let found = stand_in.version.into_iter().chain(cached).filter(|entry| {
                selects(reference, entry) && !is_same(&entry.manifest.id, &asker.manifest.id)
            });
            found.take(MOST_MATCHES).map(|entry| (entry, entry)).collect()
        })
    }

    /// The objects that would be checked with `subject`: first those that name it.
    pub fn users_of(&self, subject: &Entry) -> Vec<Arc<Entry>> {
        let mut users = Vec::new();
        let mut seen = HashSet::from([identity(&subject.manifest.id)]);
        let mut add = |users: &mut Vec<Arc<Entry>>, used: &Entry, counts: fn(&Reference) -> bool| {
            let askers = answered_by(used).flat_map(|question| self.askers.find(question));
            let wanting = askers.filter(|asker| {
                // A search among its own kind is one that the subject makes too.
                let is_peer = asker.manifest.id.kind == subject.manifest.id.kind;
                let wants = |reference: &Reference| {
                    counts(reference)
                        && (!is_peer || reference.target.name.is_some())
                        && selects(reference, used)
                };
                asker.references.iter().any(wants) && seen.insert(identity(&asker.manifest.id))
            });
            let room = MOST_USERS - users.len();
            users.extend(wanting.take(room).cloned());
        };
        add(&mut users, subject, |_| true);
        let mut next = 0;
        while let Some(user) = users.get(next).cloned() {
            add(&mut users, &user, |reference| reference.follow);
            next += 1;
        }
        users
    }
}

pub fn identity(id: &ObjectId) -> Identity {
    identity_of(id.group(), &id.kind.to_ascii_lowercase(), id)
}

fn identity_of(group: &str, lower_case_kind: &str, id: &ObjectId) -> Identity {
    format!("{group}/{lower_case_kind}/{}/{}", id.namespace.as_deref().unwrap_or_default(), id.name).into()
}

fn is_same(a: &ObjectId, b: &ObjectId) -> bool {
    a.name == b.name && a.kind == b.kind && a.namespace == b.namespace && a.group() == b.group()
}

/// An API group and a kind.
type Kind<'a> = (&'a str, &'a str);

#[derive(Clone, Copy, PartialEq, Hash)]
enum Topic<'a> {
    Named(Kind<'a>, &'a str),
    /// Objects of the first kind that refer to an object of the second.
    Referring(Kind<'a>, Kind<'a>, &'a str),
    OfKind(Kind<'a>),
}

/// A topic in one namespace, or in any.
type Question<'a> = (Topic<'a>, Option<&'a str>);

fn asked_by(reference: &Reference) -> Question<'_> {
    let (target, kind) = (&reference.target, kind_of(&reference.target));
    match (&target.name, &reference.referring_to) {
        (Some(name), _) => (Topic::Named(kind, name), target.namespace.as_deref()),
        (None, Some(named)) => referring(kind, named),
        (None, None) => (Topic::OfKind(kind), target.namespace.as_deref()),
    }
}

fn answered_by(entry: &Entry) -> impl Iterator<Item = Question<'_>> {
    let id = &entry.manifest.id;
    let (kind, namespace) = ((id.group(), id.kind.as_str()), id.namespace.as_deref());
    let named =
        entry.references.iter().map(|reference| &reference.target).filter(|target| target.name.is_some());
    std::iter::once((Topic::Named(kind, &id.name), namespace))
        .chain(named.map(move |target| referring(kind, target)))
        .chain([(Topic::OfKind(kind), namespace)])
}

fn referring<'a>(kind: Kind<'a>, named: &'a Target) -> Question<'a> {
    let name = named.name.as_deref().unwrap_or_default();
    (Topic::Referring(kind, kind_of(named), name), named.namespace.as_deref())
}

fn kind_of(target: &Target) -> Kind<'_> {
    (&target.group, &target.kind)
}

fn selects(reference: &Reference, entry: &Entry) -> bool {
    let (topic, namespace) = asked_by(reference);
    may_match(reference.target.namespace.as_deref(), entry.manifest.id.namespace.as_deref())
        && answered_by(entry).any(|answer| answer.0 == topic && may_match(answer.1, namespace))
}

/// Entries by question. Two questions may share a hash, so what is found must pass [`selects`].
#[derive(Default)]
struct Shelves {
    hasher: RandomState,
    filed: BTreeMap<(u64, Identity), Arc<Entry>>,
}

impl Shelves {
    fn file<'a>(
        &mut self,
        questions: impl Iterator<Item = Question<'a>>,
        identity: &Identity,
        entry: &Arc<Entry>,
    ) {
        for question in questions {
            for shelf in self.shelves_of(question) {
                self.filed.insert((shelf, identity.clone()), entry.clone());
            }
        }
    }

    fn unfile<'a>(&mut self, questions: impl Iterator<Item = Question<'a>>, identity: &Identity) {
        for question in questions {
            for shelf in self.shelves_of(question) {
                self.filed.remove(&(shelf, identity.clone()));
            }
        }
    }

    /// Those filed in the question's namespace or in none; or, if it has none, all on its topic.
    fn find<'s>(&'s self, question: Question) -> impl Iterator<Item = &'s Arc<Entry>> + use<'s> {
        let [in_namespace, anywhere] = self.shelves_of(question);
        let shelves = match question {
            (topic, Some(_)) => [Some(in_namespace), Some(self.shelves_of((topic, None))[0])],
            (_, None) => [Some(anywhere), None],
        };
        shelves.into_iter().flatten().flat_map(|shelf| {
            let onward = self.filed.range((shelf, Identity::default())..);
            onward.take_while(move |((filed_on, _), _)| *filed_on == shelf).map(|(_, entry)| entry)
        })
    }

    fn shelves_of(&self, question: Question) -> [u64; 2] {
        [self.hasher.hash_one(question), self.hasher.hash_one(question.0)]
    }
}
