//! Which workload a ReplicaSet or a Pod belongs to.

use crate::api::ObjectId;
use crate::model::rollout::POD_HASH_LABEL;
use crate::model::{Kind, Node, Object, selector};

/// The label that each kind of workload puts on its ReplicaSets and Pods.
pub(super) const HASH_LABELS: [(&str, Kind); 2] =
    [(POD_HASH_LABEL, Kind::ROLLOUT), ("pod-template-hash", Kind::DEPLOYMENT)];

/// What an object's own metadata says about its workload.
#[derive(Clone, Copy)]
pub(super) enum Lineage<'a> {
    Of {
        kind: Kind<'a>,
        name: &'a str,
        uid: Option<&'a str>,
    },
    /// It could be part of a release, but names no workload.
    Unstated,
    /// It has no release of its own, but another object may release its pod template.
    Lender,
    Unrelated,
}

impl<'a> Lineage<'a> {
    pub fn of(object: Object<'a>) -> Self {
        match (object.kind(), controller(object)) {
            (kind, _) if is_workload(kind) => Self::Of { kind, name: object.name(), uid: uid(object) },
            (Kind::REPLICA_SET, None) => Self::Unstated,
            (Kind::REPLICA_SET, Some(owner)) => Self::named_by(owner),
            (Kind::POD, owner) => Self::of_pod(object, owner),
            (Kind::DAEMON_SET | Kind::POD_TEMPLATE, _) => Self::Lender,
            _ => Self::Unrelated,
        }
    }

    fn named_by(owner: Node<'a>) -> Self {
        let named = |kind: &Kind| owner.get("kind").str() == Some(kind.name);
        match ([Kind::ROLLOUT, Kind::DEPLOYMENT].into_iter().find(named), owner.get("name").text()) {
            (Some(kind), Some(name)) => Self::Of { kind, name, uid: owner.get("uid").text() },
            _ => Self::Unrelated,
        }
    }

    /// Both controllers call a ReplicaSet `<workload>-<hash>`, so a Pod can be placed without it.
    fn of_pod(pod: Object<'a>, owner: Option<Node<'a>>) -> Self {
        let labelled = HASH_LABELS.iter().find_map(|(label, kind)| Some((pod.label(label).text()?, *kind)));
        let Some((hash, kind)) = labelled else {
            return Self::Unrelated;
        };
        let replica_set = owner.and_then(|owner| owner.get("name").text());
        match replica_set.and_then(|name| name.strip_suffix(hash)?.strip_suffix('-')) {
            Some(name) => Self::Of { kind, name, uid: None },
            None => Self::Unstated,
        }
    }

    /// The workload's id, given an object of this lineage.
    pub fn workload_id(self, member: Object) -> Option<ObjectId> {
        let Self::Of { kind, name, .. } = self else {
            return None;
        };
        let version = match kind {
            Kind::ROLLOUT => "v1alpha1",
            Kind::FLAGGER_CANARY => "v1beta1",
            _ => "v1",
        };
        Some(ObjectId {
            api_version: format!("{}/{version}", kind.group),
            kind: kind.name.to_owned(),
            namespace: member.namespace().0.map(str::to_owned),
            name: name.to_owned(),
        })
    }
}

fn is_workload(kind: Kind) -> bool {
    [Kind::ROLLOUT, Kind::DEPLOYMENT, Kind::FLAGGER_CANARY].contains(&kind)
}

pub(super) fn belongs_to(member: Object, workload: Object) -> bool {
    match Lineage::of(member) {
        Lineage::Of { kind, name, uid: owner } => {
            workload.is_named(kind, member.namespace(), name)
                && owner.zip(uid(workload)).is_none_or(|(owner, workload)| owner == workload)
        }
        Lineage::Unstated => {
            member.namespace().may_be(workload.namespace())
                && selector::selects(workload.at("spec.selector"), member.at("metadata.labels"))
        }
        Lineage::Lender | Lineage::Unrelated => false,
    }
}

/// The label that tells the pods of one revision from another's.
pub(super) fn pod_hash(member: Object<'_>) -> Option<&str> {
    HASH_LABELS.iter().find_map(|(label, _)| member.label(label).text())
}

pub(super) fn uid(object: Object<'_>) -> Option<&str> {
    object.at("metadata.uid").text()
}

fn controller(object: Object<'_>) -> Option<Node<'_>> {
    let mut owners = object.at("metadata.ownerReferences").items();
    owners.clone().find(|owner| owner.get("controller").is_true()).or_else(|| owners.next())
}
