//! Which objects can meet in a cluster, so that dev is never mixed up with prod.

use std::collections::HashMap;
use std::sync::Arc;

use rollguard_manifests::{Manifest, Target};

use super::question::{Topic, may_match};

/// Two targets that have one of these in common are two versions of one application.
const OWN_KINDS: [&str; 6] = ["Rollout", "Canary", "Deployment", "StatefulSet", "DaemonSet", "Service"];

#[derive(Default)]
pub struct Borders {
    /// The number of each object's target. Empty if no object has one.
    of_objects: Vec<Option<usize>>,
    areas: Vec<Area>,
}

struct Area {
    target: Arc<Target>,
    /// The namespaces of its workloads and Services, by name.
    names: HashMap<String, Vec<Option<String>>>,
}

impl Borders {
    /// The objects of one target are next to each other.
    pub fn new(manifests: &[&Arc<Manifest>]) -> Self {
        let mut borders = Self::default();
        for manifest in manifests {
            let Some(target) = manifest.target() else {
                borders.of_objects.push(None);
                continue;
            };
            if !borders.areas.last().is_some_and(|area| Arc::ptr_eq(&area.target, target)) {
                borders.areas.push(Area { target: target.clone(), names: HashMap::new() });
            }
            let number = borders.areas.len() - 1;
            borders.of_objects.push(Some(number));
            if OWN_KINDS.contains(&manifest.id.kind.as_str()) {
                let namespaces = borders.areas[number].names.entry(manifest.id.name.clone()).or_default();
                namespaces.push(manifest.id.namespace.clone());
            }
        }
        if borders.areas.is_empty() { Self::default() } else { borders }
    }

    /// Whether `other` may answer a question that `from` asks. A live object always may.
    pub fn are_open(&self, from: usize, other: usize, topic: Topic) -> bool {
        let (Some(a), Some(b)) = (self.of_objects.get(from), self.of_objects.get(other)) else { return true };
        if a == b {
            return true;
        }
        let (a, b) = (a.map(|number| &self.areas[number]), b.map(|number| &self.areas[number]));
        let is_deployed = |area: Option<&Area>| area.is_some_and(|area| area.target.by.is_some());
        let may_meet = || a.zip(b).is_none_or(|(a, b)| a.may_meet(b));
        match topic {
            // Such as a shared AnalysisTemplate.
            Topic::Named(..) => may_meet(),
            Topic::Referring(..) => is_deployed(a) == is_deployed(b) && may_meet(),
            // Nothing but their kind links them.
            Topic::OfKind(_) | Topic::Unclaimed(_) => {
                a.zip(b).is_none() && !is_deployed(a) && !is_deployed(b)
            }
        }
    }
}

impl Area {
    fn may_meet(&self, other: &Self) -> bool {
        let is_elsewhere = self.target.by.is_some()
            && other.target.by.is_some()
            && self.target.cluster != other.target.cluster;
        let (few, many) = if self.names.len() < other.names.len() { (self, other) } else { (other, self) };
        let is_shared = |(name, ours): (&String, &Vec<Option<String>>)| {
            let mut theirs = many.names.get(name).into_iter().flatten();
            theirs.any(|theirs| ours.iter().any(|ours| may_match(ours.as_deref(), theirs.as_deref())))
        };
        !is_elsewhere && !few.names.iter().any(is_shared)
    }
}
