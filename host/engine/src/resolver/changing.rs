//! A resolver over a cluster whose objects come and go, which also finds what needs an object.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rollguard_manifests::{Manifest, Manifests, ObjectRef};
use rollguard_runtime::validate::Reference;

use super::lookup::{Lookup, STAND_IN, StandIn};
use super::question::{Question, may_match};
use super::shelves::Shelves;
use super::{Entry, Options, Resolver};

/// The most objects that are judged again because one that they use is written.
const MOST_USERS: usize = 32;

/// Tells one object from another, whatever its API version or the case of its kind.
pub type Identity = Arc<str>;

pub fn identity(id: &ObjectRef) -> Identity {
    let (kind, namespace) = (id.kind.to_ascii_lowercase(), id.namespace.as_deref().unwrap_or_default());
    format!("{}/{kind}/{namespace}/{}", id.group(), id.name).into()
}

pub struct ChangingResolver {
    resolver: Resolver,
    numbers: BTreeMap<Identity, usize>,
    vacant: Vec<usize>,
    /// The entries by the questions that they ask.
    askers: Shelves,
}

/// An object that a write touches, with the objects that it needs.
pub struct Scene {
    pub subject: Arc<Manifest>,
    pub before: Manifests,
    pub after: Manifests,
}

impl Default for ChangingResolver {
    fn default() -> Self {
        let resolver = Resolver::new(Vec::new(), 0, None, Options::BOUNDED);
        Self { resolver, numbers: BTreeMap::new(), vacant: Vec::new(), askers: Shelves::default() }
    }
}

impl ChangingResolver {
    /// Adds an object or replaces it.
    pub fn insert(&mut self, entry: Entry) {
        let identity = identity(&entry.manifest.id);
        self.remove(&identity);
        let Resolver { entries, answers, .. } = &mut self.resolver;
        let number = self.vacant.pop().unwrap_or_else(|| {
            entries.push(None);
            entries.len() - 1
        });
        Question::answered_by(&entry, None).for_each(|question| answers.file(question, number));
        entry.references.iter().for_each(|reference| self.askers.file(Question::asked_by(reference), number));
        entries[number] = Some(entry);
        self.numbers.insert(identity, number);
    }

    pub fn remove(&mut self, identity: &Identity) {
        let Some(number) = self.numbers.remove(identity) else { return };
        let Some(entry) = self.resolver.entries[number].take() else { return };
        Question::answered_by(&entry, None)
            .for_each(|question| self.resolver.answers.unfile(question, number));
        entry
            .references
            .iter()
            .for_each(|reference| self.askers.unfile(Question::asked_by(reference), number));
        self.vacant.push(number);
    }

    pub fn get(&self, identity: &Identity) -> Option<&Arc<Manifest>> {
        Some(self.resolver.manifest(*self.numbers.get(identity)?))
    }

    pub fn manifests(&self) -> Manifests {
        self.numbers.values().map(|number| self.resolver.manifest(*number).clone()).collect()
    }

    /// What writing `new` over `old` touches: first the object itself, then those that use it.
    pub fn scenes(&self, new: &Entry, old: Option<&Entry>) -> Vec<Scene> {
        let replaces = self.numbers.get(&identity(&new.manifest.id)).copied();
        let [before, after] =
            [old, Some(new)].map(|version| Lookup::with(&self.resolver, StandIn { replaces, version }));
        let itself = Scene {
            subject: new.manifest.clone(),
            before: old.map(|_| before.related(STAND_IN)).unwrap_or_default(),
            after: after.related(STAND_IN),
        };
        let of_user = |user| Scene {
            subject: self.resolver.manifest(user).clone(),
            before: before.related(user),
            after: after.related(user),
        };
        std::iter::once(itself).chain(self.users_of(new, replaces).into_iter().map(of_user)).collect()
    }

    /// The objects that would be checked with `subject`: first those that name it.
    fn users_of(&self, subject: &Entry, its_number: Option<usize>) -> Vec<usize> {
        let mut users = Vec::new();
        let mut seen = HashSet::<usize>::from_iter(its_number);
        let mut add = |users: &mut Vec<usize>, used: &Entry, counts: fn(&Reference) -> bool| {
            let lists = Question::answered_by(used, None).filter_map(|question| self.askers.find(question));
            let wanting = lists.flatten().flatten().copied().filter(|number| {
                let asker = self.resolver.entry(*number);
                // A search among its own kind is one that the subject makes too.
                let is_peer = asker.manifest.id.kind == subject.manifest.id.kind;
                let wants = |reference: &Reference| {
                    counts(reference)
                        && (!is_peer || reference.target.name.is_some())
                        && selects(reference, used)
                };
                asker.references.iter().any(wants) && seen.insert(*number)
            });
            let room = MOST_USERS - users.len();
            users.extend(wanting.take(room));
        };
        add(&mut users, subject, |_| true);
        let mut next = 0;
        while let Some(&user) = users.get(next) {
            add(&mut users, self.resolver.entry(user), |reference| reference.follow);
            next += 1;
        }
        users
    }
}

fn selects(reference: &Reference, entry: &Entry) -> bool {
    may_match(reference.target.namespace.as_deref(), entry.manifest.id.namespace.as_deref())
        && Question::asked_by(reference).is_answered_by(entry, None)
}
