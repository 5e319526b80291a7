//! How many pods a workload has between releases, as far as its manifests say.

use super::number::bounded;
use crate::model::autoscaler::Autoscaler;
use crate::model::{Kind, Object};

/// The range in which an autoscaler keeps a workload.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Autoscaled<'a> {
    pub by: Object<'a>,
    pub least: u32,
    pub most: u32,
}

impl<'a> Autoscaled<'a> {
    /// The first of `objects` that scales the workload of this kind and name beside `subject`.
    pub fn find(objects: &[Object<'a>], subject: Object, kind: &str, name: &str) -> Option<Self> {
        let mut autoscalers = objects.iter().copied().filter_map(Autoscaler::of);
        let Autoscaler(by) =
            autoscalers.find(|scaler| scaler.scales(Kind::new("", kind), subject.namespace(), name))?;
        let (least, most) = if by.is(Kind::HPA) {
            ("minReplicas", "maxReplicas")
        } else {
            ("minReplicaCount", "maxReplicaCount")
        };
        let least = by.spec().get(least).int().map_or(1, bounded).max(1);
        Some(Self { by, least, most: by.spec().get(most).int().map_or(least, bounded) })
    }
}
