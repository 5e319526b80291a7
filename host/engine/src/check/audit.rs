//! Takes the releases of the live state itself as subjects.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, anyhow};
use rollguard_manifests::{Manifests, Skip};
use rollguard_runtime::Setting;
use rollguard_runtime::validate::{Reference, Target};

use super::run::{Identity, entries_of, identity};
use super::{Checker, Gathered, absent};
use crate::Live;
use crate::live::{Before, matching, queries};
use crate::resolver::Entry;

impl Checker {
    /// The releases of these groups and kinds in `namespace`, or in all, and the objects that they name.
    #[doc(hidden)]
    pub fn gather_releases(
        &self,
        live: &mut Live,
        kinds: &[(&str, &str)],
        namespace: Option<&str>,
    ) -> Result<Gathered> {
        let home = namespace.or(live.default_namespace()).unwrap_or_default().to_owned();
        let checker = self.with_settings([Setting::new("live-audit", "true")]);
        let mut walk =
            Walk { checker, live, home, entries: Vec::new(), numbers: HashMap::new(), errors: Vec::new() };
        let every = |&(group, kind): &(&str, &str)| Target {
            group: group.to_owned(),
            kind: kind.to_owned(),
            namespace: namespace.map(str::to_owned),
            name: None,
        };
        let wanted: Vec<_> = kinds.iter().map(every).collect();
        let releases = walk.fetch(&wanted)?;
        let subjects = walk.spread_from(&releases)?;

        let Walk { live, entries, mut errors, .. } = walk;
        let (inputs, others): (Vec<_>, Vec<_>) =
            entries.into_iter().zip(0..).partition(|(_, number)| subjects.contains(number));
        let entries: Vec<_> = inputs.into_iter().chain(others).map(|(entry, _)| entry).collect();
        let inputs = &entries[..subjects.len()];
        let targets = inputs.iter().flat_map(|entry| &entry.references).map(|reference| &reference.target);
        let mut skipped = live.skipped();
        if releases.is_empty() && errors.is_empty() {
            errors.push(no_release(kinds, namespace, &skipped));
        }
        skipped
            .extend(missing_kinds(live, wanted.iter().chain(targets.filter(|target| target.name.is_some()))));
        let mut before = Before::default();
        before.absent = absent::of_each(inputs, &Manifests::new(), live);
        Ok(Gathered { resolver: self.resolver(subjects.len(), entries), before, errors, skipped })
    }
}

/// Follows references through the live state, a round of lists at a time.
struct Walk<'a> {
    checker: Checker,
    live: &'a mut Live,
    home: String,
    entries: Vec<Entry>,
    /// `None` for an object that a policy could not read.
    numbers: HashMap<Identity, Option<usize>>,
    errors: Vec<anyhow::Error>,
}

impl Walk<'_> {
    /// Fetches all that judging `releases` needs. Returns them with what they name, directly or not.
    ///
    /// What a mere neighbour needs is left out, or an audit of one namespace would read the whole cluster.
    fn spread_from(&mut self, releases: &[usize]) -> Result<HashSet<usize>> {
        let mut subjects = HashSet::from_iter(releases.iter().copied());
        let mut followed = subjects.clone();
        let (mut new_subjects, mut new_followed) = (releases.to_vec(), Vec::new());
        while !new_subjects.is_empty() || !new_followed.is_empty() {
            let all = [&new_subjects[..], &new_followed].concat();
            self.fetch(&self.targets(&all, |_| true))?;
            new_followed = self.fetch(&self.targets(&all, |reference| reference.follow))?;
            new_subjects = self.fetch(&self.targets(&new_subjects, names_one_object))?;
            new_subjects
                .retain(|number| !self.entries[*number].manifest.is_release() && subjects.insert(*number));
            followed.extend(&new_subjects);
            new_followed.retain(|number| followed.insert(*number));
        }
        Ok(subjects)
    }

    fn targets(&self, of: &[usize], is_wanted: fn(&Reference) -> bool) -> Vec<Target> {
        let references = of.iter().flat_map(|number| &self.entries[*number].references);
        references
            .filter(|reference| is_wanted(reference))
            .map(|reference| reference.target.clone())
            .collect()
    }

    /// The numbers of the objects that match any of `targets`.
    fn fetch(&mut self, targets: &[Target]) -> Result<Vec<usize>> {
        let mut found = match self.live {
            Live::Saved(saved) => matching(saved, targets),
            Live::Cluster(cluster) => {
                matching(&cluster.fetch_in_bulk(&queries(targets), &self.home)?, targets)
            }
        };
        let ids: Vec<_> = found.iter().map(|manifest| identity(&manifest.id)).collect();
        found.retain(|manifest| {
            let known = self.numbers.len();
            self.numbers.entry(identity(&manifest.id)).or_insert(None);
            self.numbers.len() > known
        });
        let (entries, errors) = entries_of(&|manifest| self.checker.entry(manifest), &found);
        self.errors.extend(errors);
        for entry in entries {
            self.numbers.insert(identity(&entry.manifest.id), Some(self.entries.len()));
            self.entries.push(entry);
        }
        Ok(Vec::from_iter(ids.iter().filter_map(|id| self.numbers[id]).collect::<BTreeSet<_>>()))
    }
}

/// A name with no namespace is a cluster-scoped template's, or else a guess at where an object may be.
fn names_one_object(Reference { target, follow, .. }: &Reference) -> bool {
    target.name.is_some() && (target.namespace.is_some() || *follow)
}

/// A kind that may be in either of two groups is missing only if both lack it.
fn missing_kinds<'a>(live: &mut Live, targets: impl Iterator<Item = &'a Target>) -> Vec<Skip> {
    let Live::Cluster(cluster) = live else { return Vec::new() };
    let kinds: BTreeSet<_> = targets.map(|target| (&target.kind, &target.group)).collect();
    let kinds = Vec::from_iter(kinds);
    let missing = kinds
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|groups| groups.iter().all(|(kind, group)| cluster.lacks_kind(group, kind)));
    let skip = |groups: &[(&String, &String)]| {
        let (kind, group) = groups[0];
        Skip::new(
            kind,
            format!("the cluster has no CRD for it in `{group}`"),
            "install the CRD if you use this kind",
        )
    };
    missing.map(skip).collect()
}

fn no_release(kinds: &[(&str, &str)], namespace: Option<&str>, skipped: &[Skip]) -> anyhow::Error {
    let kinds = Vec::from_iter(kinds.iter().map(|(_, kind)| *kind)).join(" or ");
    match (skipped.first(), namespace) {
        (Some(Skip { path, reason, .. }), _) => anyhow!("nothing was checked: {path}: {reason}"),
        (None, Some(namespace)) => {
            anyhow!(
                "nothing was checked: namespace `{namespace}` has no {kinds}; choose another with -n, or all with -A"
            )
        }
        (None, None) => anyhow!("nothing was checked: there is no {kinds} in any namespace"),
    }
}
