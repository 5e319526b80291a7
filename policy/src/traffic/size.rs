//! How many pods a workload has between releases, as far as its manifests say.

use super::number::bounded;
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
        let scales_it = |object: &&Object| {
            let target = object.at("spec.scaleTargetRef");
            object.namespace().may_be(subject.namespace())
                && target.get("name").str() == Some(name)
                && target.get("kind").str().unwrap_or(Kind::DEPLOYMENT.name) == kind
        };
        objects.iter().filter(scales_it).find_map(|&by| {
            let (least, most) = match by.kind() {
                Kind::HPA => ("minReplicas", "maxReplicas"),
                Kind::SCALED_OBJECT => ("minReplicaCount", "maxReplicaCount"),
                _ => return None,
            };
            let least = by.spec().get(least).int().map_or(1, bounded).max(1);
            Some(Self { by, least, most: by.spec().get(most).int().map_or(least, bounded) })
        })
    }
}
