//! What Rollouts, Experiments and analysis templates need, apart from routers.

use super::Needs;
use crate::model::rollout::Rollout;
use crate::model::{Kind, Object};

pub(super) fn collect<'a>(subject: Object<'a>, needs: &mut Needs<'a>) {
    let Some(rollout) = Rollout::of(subject) else { return };
    let namespace = subject.namespace();
    for field in rollout.managed_services() {
        let Some(name) = field.text() else { continue };
        needs.named(Kind::SERVICE, namespace, name).required_by(field);
    }
    if let Some((kind, field)) = rollout.workload_ref()
        && let Some(name) = field.text()
    {
        needs.named(kind, namespace, name).required_by(field);
    }
}
