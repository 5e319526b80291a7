//! Answers references, nearest object first.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

use foldhash::fast::RandomState;
use rollguard_manifests::Manifests;
use rollguard_runtime::validate::{Reference, Target};

use super::question::{Question, Topic, may_match};
use super::{Entry, Options, Resolver};

/// The number of a [`StandIn`]'s version.
pub const STAND_IN: usize = usize::MAX;

/// A resolver's objects, perhaps with one in another version.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    resolver: &'a Resolver,
    stand_in: StandIn<'a>,
}

/// A version of one live object to use in place of the resolver's.
#[derive(Clone, Copy, Default)]
pub struct StandIn<'a> {
    pub replaces: Option<usize>,
    /// `None` for the time before it was created.
    pub version: Option<&'a Entry>,
}

impl<'a> Lookup<'a> {
    pub fn new(resolver: &'a Resolver) -> Self {
        Self::with(resolver, StandIn::default())
    }

    pub fn with(resolver: &'a Resolver, stand_in: StandIn<'a>) -> Self {
        Self { resolver, stand_in }
    }

    /// The objects that `subject` needs, and those that these need where the reference says so.
    pub fn related(self, subject: usize) -> Manifests {
        let mut related = Vec::new();
        if self.entry(subject).references.is_empty() {
            return related;
        }
        let mut given = HashSet::<_, RandomState>::from_iter([subject]);
        let mut followed = given.clone();
        let mut waiting = VecDeque::from([subject]);
        while let Some(from) = waiting.pop_front() {
            for reference in &self.entry(from).references {
                for found in self.answer(from, reference) {
                    if related.len() == self.resolver.options.most_related {
                        return related;
                    }
                    if given.insert(found) {
                        related.push(self.entry(found).manifest.clone());
                    }
                    if reference.follow && followed.insert(found) {
                        waiting.push_back(found);
                    }
                }
            }
        }
        related
    }

    fn answer(self, from: usize, reference: &'a Reference) -> Vec<usize> {
        let question = Question::asked_by(reference);
        if reference.target.name.is_none() {
            return self.search(from, reference);
        }
        // A cluster's namesakes in several namespaces all exist, so they are no rivals.
        if question.namespace.is_none() && self.is_live(from) {
            return self.search(from, reference);
        }
        Vec::from_iter(self.nearest(from, question))
    }

    /// The one object that a name means to `from`. `None` if there is no such object, or if
    /// different ones are equally near.
    fn nearest(self, from: usize, question: Question<'a>) -> Option<usize> {
        let scopes = &self.resolver.scopes;
        let candidates = self.rings(from, question).find_map(|ring| {
            let last_first = ring.iter().rev().take(self.resolver.options.most_candidates);
            let candidates = last_first.copied().filter(move |number| self.answers(from, *number, question));
            candidates.clone().next().map(|_| candidates)
        })?;
        let depth = candidates.clone().map(|candidate| scopes.depth(candidate)).min()?;
        let mut tied = candidates.filter(|candidate| scopes.depth(*candidate) == depth);
        // In one file the last is the one that stays applied. Between files, a guess would raise
        // false alarms.
        let last = tied.next()?;
        let is_no_rival = |other: usize| {
            scopes.share_a_file(other, last) && self.naming(other).namespace == self.naming(last).namespace
                || self.entry(other).manifest.json == self.entry(last).manifest.json
        };
        tied.all(is_no_rival).then_some(last)
    }

    /// The objects that a reference selects: of each name, only the nearest.
    fn search(self, from: usize, reference: &'a Reference) -> Vec<usize> {
        let Options { most_matches, most_candidates, .. } = self.resolver.options;
        let asked = Question::asked_by(reference);
        let unclaimed = reference.referring_to.as_ref().map(|_| Topic::Unclaimed(asked.kind()));
        let questions = std::iter::once(asked).chain(unclaimed.map(|topic| Question { topic, ..asked }));
        let candidates = questions.flat_map(|question| {
            let listed = self.rings(from, question).flatten().copied().take(most_candidates);
            listed.filter(move |number| self.answers(from, *number, question))
        });
        let (mut found, mut seen) = (Vec::new(), Names::default());
        let itself = self.naming(from);
        for candidate in candidates {
            let name = self.naming(candidate);
            let is_itself = name.topic == itself.topic && may_match(name.namespace, itself.namespace);
            if !is_itself
                && !seen.may_hold(name)
                && may_match(name.namespace, reference.target.namespace.as_deref())
                && self.agree_on_names(from, candidate, reference.referring_to.as_ref())
                && self.nearest(from, name).is_some()
            {
                seen.add(name);
                found.push(candidate);
            }
            if found.len() == most_matches {
                break;
            }
        }
        found
    }

    /// Whether `also`, and every name that both objects use, means the same object to both. It does
    /// not when one is in `prod/` and the other in `staging/`, each with its own Service of a name.
    fn agree_on_names(self, a: usize, b: usize, also: Option<&'a Target>) -> bool {
        let names = |number: usize| {
            let targets = self.entry(number).references.iter().map(|reference| &reference.target);
            targets.filter(|target| target.name.is_some()).take(Options::BOUNDED.most_matches)
        };
        let shared = names(b).filter(|theirs| names(a).any(|ours| ours == *theirs));
        let mut questions = shared.chain(also).map(Question::for_target);
        self.is_live(b) || questions.all(|name| self.nearest(a, name) == self.nearest(b, name))
    }

    /// The filed entries in ever wider scopes around `from`, and the live ones. In each scope, those
    /// in exactly that namespace come before those that only may be.
    fn rings(self, from: usize, question: Question<'a>) -> impl Iterator<Item = &'a [usize]> {
        let Resolver { entries, inputs, options, scopes, answers, .. } = self.resolver;
        let live = *inputs..entries.len();
        let (first, last) = if options.live_first { (Some(live), None) } else { (None, Some(live)) };
        let filed = answers.find(question).into_iter().flat_map(move |lists| {
            let scopes = first.clone().into_iter().chain(scopes.around(from)).chain(last.clone());
            scopes.flat_map(move |scope| lists.map(|list| part_within(list, &scope)))
        });
        let stand_in = self.stand_in.version.map(|_| [STAND_IN].as_slice());
        stand_in.into_iter().chain(filed).filter(|ring| !ring.is_empty())
    }

    fn answers(self, from: usize, number: usize, question: Question) -> bool {
        self.stand_in.replaces != Some(number)
            && self.resolver.borders.are_open(from, number, question.topic)
            && question.is_answered_by(self.entry(number), self.resolver.default_namespace.as_deref())
    }

    fn is_live(self, number: usize) -> bool {
        number >= self.resolver.inputs
    }

    fn naming(self, number: usize) -> Question<'a> {
        Question::naming(self.entry(number), self.resolver.default_namespace.as_deref())
    }

    fn entry(self, number: usize) -> &'a Entry {
        self.stand_in.version.filter(|_| number == STAND_IN).unwrap_or_else(|| self.resolver.entry(number))
    }
}

/// Names of objects of one kind, in which no namespace stands for any.
#[derive(Default)]
struct Names<'a> {
    anywhere: HashSet<&'a str, RandomState>,
    exactly: HashSet<(&'a str, Option<&'a str>), RandomState>,
}

impl<'a> Names<'a> {
    fn add(&mut self, object: Question<'a>) {
        let Topic::Named(_, name) = object.topic else { return };
        self.anywhere.insert(name);
        self.exactly.insert((name, object.namespace));
    }

    fn may_hold(&self, object: Question<'a>) -> bool {
        let Topic::Named(_, name) = object.topic else { return false };
        let is_in = |namespace| self.exactly.contains(&(name, namespace));
        self.anywhere.contains(name) && (object.namespace.is_none() || is_in(object.namespace) || is_in(None))
    }
}

fn part_within<'l>(list: &'l [usize], scope: &Range<usize>) -> &'l [usize] {
    &list[list.partition_point(|number| *number < scope.start)
        ..list.partition_point(|number| *number < scope.end)]
}
