//! What Rollouts, Experiments and analysis templates need, apart from routers.

use super::Needs;
use crate::model::analysis::TemplateRef;
use crate::model::rollout::Rollout;
use crate::model::{Kind, Object};

pub(super) fn collect<'a>(subject: Object<'a>, needs: &mut Needs<'a>) {
    analysis_templates(subject, needs);
    let Some(rollout) = Rollout::of(subject) else { return };
    let namespace = subject.namespace();
    for field in rollout.managed_services() {
        let Some(name) = field.text() else { continue };
        needs.named(Kind::SERVICE, namespace, name).required_by(field);
        needs.referring_to(Kind::ROLLOUT, namespace, (Kind::SERVICE, namespace, name));
    }
    if let Some((kind @ (Kind::DEPLOYMENT | Kind::REPLICA_SET | Kind::POD_TEMPLATE), field)) =
        rollout.workload_ref()
        && let Some(name) = field.text()
    {
        needs.named(kind, namespace, name).required_by(field);
    }
}

fn analysis_templates<'a>(subject: Object<'a>, needs: &mut Needs<'a>) {
    for reference in TemplateRef::all(subject) {
        let Some(name) = reference.name().text() else { continue };
        let (kind, namespace) = reference.scope(subject.namespace());
        let need = needs.named(kind, namespace, name).follow();
        // A cluster template finds namespaced ones wherever its caller happens to be.
        if reference.is_cluster_scoped() || !subject.is(Kind::CLUSTER_ANALYSIS_TEMPLATE) {
            need.required_by(reference.name());
        }
        let (kind, namespace) = reference.other_scope(subject.namespace());
        needs.named(kind, namespace, name);
    }
}
