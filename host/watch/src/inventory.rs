//! The latest version of each object, filed under its workload.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use rollguard_runtime::progress::Observation;

use crate::item::{Item, Key, Lender, Shelf};

/// The objects of a shelf, by their likeness.
type Groups = BTreeMap<Option<String>, BTreeSet<Key>>;

#[derive(Default)]
pub struct Inventory {
    items: HashMap<Key, Item>,
    shelves: HashMap<Shelf, Groups>,
    /// The workloads that read each lender, which need not be here.
    borrowers: HashMap<Key, BTreeSet<Key>>,
}

impl Inventory {
    pub fn get(&self, key: &Key) -> Option<&Item> {
        self.items.get(key)
    }

    pub fn insert(&mut self, item: Item) {
        self.remove(&item.key);
        if let Some(shelf) = item.shelf() {
            self.shelves
                .entry(shelf)
                .or_default()
                .entry(item.likeness.clone())
                .or_default()
                .insert(item.key.clone());
        }
        for lender in &item.lenders {
            self.borrowers.entry(lender.key.clone()).or_default().insert(item.key.clone());
        }
        self.items.insert(item.key.clone(), item);
    }

    pub fn remove(&mut self, key: &Key) -> Option<Item> {
        let item = self.items.remove(key)?;
        let empties = |keys: &mut BTreeSet<Key>| keys.remove(key) && keys.is_empty();
        if let Some(shelf) = item.shelf()
            && let Some(groups) = self.shelves.get_mut(&shelf)
            && groups.get_mut(&item.likeness).is_some_and(empties)
            && groups.remove(&item.likeness).is_some()
            && groups.is_empty()
        {
            self.shelves.remove(&shelf);
        }
        for Lender { key: lender, .. } in &item.lenders {
            if self.borrowers.get_mut(lender).is_some_and(empties) {
                self.borrowers.remove(lender);
            }
        }
        Some(item)
    }

    /// The workloads whose verdicts may change with this object.
    pub fn readers(&self, item: &Item) -> Vec<Key> {
        let owners = item.workload.iter().chain([&item.key]);
        let borrowers = owners.filter_map(|owner| self.borrowers.get(owner)).flatten();
        let lenders = item.lenders.iter().map(|lender| &lender.key);
        item.workload.iter().chain(borrowers).chain(lenders).cloned().collect()
    }

    /// Whether a Deployment has no release of its own, because another object releases its template.
    pub fn is_lent(&self, workload: &Key) -> bool {
        let borrowers = self.borrowers.get(workload).into_iter().flatten().filter_map(|key| self.get(key));
        let is_idle = || self.get(workload).is_some_and(|item| item.field("/spec/replicas") == 0);
        let mut loans =
            borrowers.flat_map(|borrower| &borrower.lenders).filter(|lender| lender.key == *workload);
        workload.kind == "Deployment" && loans.any(|loan| loan.is_part || is_idle())
    }

    /// A workload's lenders, and the ReplicaSets and Pods that may be its own.
    pub fn related(&self, workload: &Key) -> impl Iterator<Item = &Item> {
        let members = self.groups(workload).flat_map(|(_, keys)| keys);
        let lenders = self.lenders(workload).iter().map(|lender| &lender.key);
        // In order of name, whatever their likeness.
        lenders.chain(members).collect::<BTreeSet<_>>().into_iter().filter_map(|key| self.get(key))
    }

    /// `None` if the workload itself is not here.
    pub fn observe(&self, workload: &Key, time: Timestamp) -> Option<Observation> {
        let related = self.related(workload).map(|item| item.json.clone()).collect();
        Some(Observation { time: time.to_string(), workload: self.get(workload)?.json.clone(), related })
    }

    /// As [`observe`](Self::observe), with one Pod of each likeness, so that its size does not grow with theirs.
    pub fn observe_briefly(&self, workload: &Key, time: Timestamp) -> Option<Observation> {
        let whole = |key| Some(self.get(key)?.json.clone());
        let mut related: Vec<_> =
            self.lenders(workload).iter().filter_map(|lender| whole(&lender.key)).collect();
        for (likeness, keys) in self.groups(workload) {
            match likeness.as_ref().and(keys.first()).and_then(whole) {
                Some(pod) => related.push(pod.replacen('{', &format!("{{\"copies\":{},", keys.len()), 1)),
                None => related.extend(keys.iter().filter_map(whole)),
            }
        }
        Some(Observation { time: time.to_string(), workload: self.get(workload)?.json.clone(), related })
    }

    fn lenders(&self, workload: &Key) -> &[Lender] {
        self.get(workload).map_or(&[], |item| &item.lenders)
    }

    fn groups(&self, workload: &Key) -> impl Iterator<Item = (&Option<String>, &BTreeSet<Key>)> {
        let parts =
            self.lenders(workload).iter().filter(|lender| lender.is_part).map(|lender| lender.key.clone());
        let shelves = parts
            .chain([workload.clone()])
            .map(Shelf::Of)
            .chain([Shelf::Unclaimed(workload.namespace.clone())]);
        shelves.filter_map(|shelf| self.shelves.get(&shelf)).flatten()
    }
}
