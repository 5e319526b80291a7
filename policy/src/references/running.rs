//! What the `running/` rules need: a way from an object that changes to the pods that depend on it.
//!
//! A running ReplicaSet refers to the Deployments named like its Rollout and its `app` label, as that
//! Rollout does, so a Service finds both through the index.

use super::Needs;
use crate::model::autoscaler::Autoscaler;
use crate::model::configuration::Reading;
use crate::model::flagger::{SELECTOR_LABELS, selector_label};
use crate::model::running::Revision;
use crate::model::{Kind, Node, Object};

pub(super) fn collect<'a>(subject: Object<'a>, needs: &mut Needs<'a>) {
    let (namespace, name) = (subject.namespace(), subject.name());
    let workload = |name| (Kind::DEPLOYMENT, namespace, name);
    match subject.kind() {
        Kind::REPLICA_SET => {
            let Some(revision) = Revision::of(subject).filter(|revision| revision.is_running()) else {
                return;
            };
            for name in
                [revision.rollout].into_iter().chain(selector_label(subject).and_then(|(_, app)| app.text()))
            {
                needs.named(Kind::DEPLOYMENT, namespace, name);
            }
            configuration(subject, needs);
        }
        Kind::ROLLOUT => {
            configuration(subject, needs);
            if !subject.is_live() {
                needs.referring_to(Kind::REPLICA_SET, namespace, workload(name));
            }
        }
        Kind::CONFIG_MAP | Kind::SECRET if !subject.is_live() => {
            for kind in [Kind::REPLICA_SET, Kind::ROLLOUT] {
                needs.referring_to(kind, namespace, (Kind::CONFIG_MAP, namespace, name));
            }
        }
        Kind::SERVICE if !subject.is_live() => {
            needs.referring_to(Kind::ROLLOUT, namespace, (Kind::SERVICE, namespace, name));
            let selector = subject.at("spec.selector");
            let app = SELECTOR_LABELS.into_iter().find_map(|key| selector.find(key)).and_then(Node::text);
            for name in [name].into_iter().chain(app.filter(|app| *app != name)) {
                needs.referring_to(Kind::REPLICA_SET, namespace, workload(name));
                needs.referring_to(Kind::ROLLOUT, namespace, workload(name));
            }
        }
        Kind::DEPLOYMENT if !subject.is_live() => {
            needs.referring_to(Kind::ROLLOUT, namespace, workload(name));
            let app = selector_label(subject).and_then(|(_, app)| app.text());
            needs.referring_to(Kind::REPLICA_SET, namespace, workload(app.unwrap_or(name)));
            for scaler in Autoscaler::KINDS {
                needs.referring_to(scaler, namespace, (Kind::ROLLOUT, namespace, name));
            }
        }
        _ => {}
    }
}

/// A live workload names a Secret as if it were a ConfigMap. The Secret's manifest can then find the
/// workload, and no host is asked to read a Secret.
fn configuration<'a>(workload: Object<'a>, needs: &mut Needs<'a>) {
    let sources = Reading::all(workload.at("spec.template")).into_iter().map(|reading| reading.source);
    let wanted = sources.filter(|source| source.kind == Kind::CONFIG_MAP || workload.is_live());
    let mut names = Vec::from_iter(wanted.map(|source| source.name));
    names.sort_unstable();
    names.dedup();
    for name in names {
        needs.named(Kind::CONFIG_MAP, workload.namespace(), name);
    }
}
