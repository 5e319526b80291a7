//! The names in a release that must follow when kustomize renames an object.

use super::Needs;
use crate::model::analysis::{Experiment, TemplateRef};
use crate::model::autoscaler::Autoscaler;
use crate::model::flagger::FlaggerCanary;
use crate::model::{Kind, Named, Node, Object, pod_spec};
use crate::settings::Rename;

/// Each field of `subject` that has the name which an object had before one of `renames`.
///
/// A field that may mean either of two kinds comes up for each, in a row.
pub(crate) fn with_old_name<'a>(subject: Object<'a>, renames: &'a [Rename]) -> Vec<(Named<'a>, &'a Rename)> {
    if renames.is_empty() {
        return Vec::new();
    }
    let rename = |named| Some((named, renames.iter().find(|rename| rename.strands(named))?));
    names(subject).into_iter().filter_map(rename).collect()
}

fn names(subject: Object<'_>) -> Vec<Named<'_>> {
    let required = || Vec::from_iter(Needs::of(subject).iter().filter_map(|need| need.required()));
    match subject.kind() {
        Kind::ROLLOUT => [required(), pod_spec::names(subject.at("spec.template.spec"))].concat(),
        Kind::EXPERIMENT => {
            let templates = Experiment(subject.spec()).templates();
            templates
                .flat_map(|template| pod_spec::names(template.at("template.spec")))
                .chain(required())
                .collect()
        }
        Kind::ANALYSIS_TEMPLATE => [required(), of_template(subject)].concat(),
        // It finds namespaced objects wherever its caller is, which may be another build.
        Kind::CLUSTER_ANALYSIS_TEMPLATE => {
            let shared =
                TemplateRef::all(subject).into_iter().filter(|template| template.is_cluster_scoped());
            shared
                .filter_map(|template| Named::by(Kind::CLUSTER_ANALYSIS_TEMPLATE, template.name()))
                .collect()
        }
        Kind::FLAGGER_CANARY => [required(), of_flagger_canary(FlaggerCanary(subject))].concat(),
        Kind::METRIC_TEMPLATE => {
            Vec::from_iter(Named::by(Kind::SECRET, subject.at("spec.provider.secretRef.name")))
        }
        _ => Vec::from_iter(Autoscaler::of(subject).and_then(scaled_rollout)),
    }
}

fn of_template(template: Object<'_>) -> Vec<Named<'_>> {
    let jobs = template.at("spec.metrics").items().map(|metric| metric.at("provider.job.spec.template.spec"));
    let secrets = template.at("spec.args").items().map(|argument| argument.at("valueFrom.secretKeyRef.name"));
    jobs.flat_map(pod_spec::names).chain(secrets.filter_map(|name| Named::by(Kind::SECRET, name))).collect()
}

fn of_flagger_canary<'a>(canary: FlaggerCanary<'a>) -> Vec<Named<'a>> {
    let named = |kind, reference: Node<'a>| {
        let named = Named::by(kind, reference.get("name"))?;
        Some(Named { namespace: named.namespace.unless_named_by(reference.get("namespace")), ..named })
    };
    let alerts = canary.analysis().get("alerts").items();
    let providers =
        alerts.filter_map(|alert| named(Kind::new("flagger.app", "AlertProvider"), alert.get("providerRef")));
    let others = ["spec.routeRef", "spec.upstreamRef"].map(|path| canary.0.at(path));
    providers
        .chain(others.into_iter().filter_map(|reference| named(Kind::of(reference), reference)))
        .collect()
}

fn scaled_rollout(scaler: Autoscaler<'_>) -> Option<Named<'_>> {
    Named::by(Kind::ROLLOUT, scaler.target().get("name"))
        .filter(|_| scaler.target_kind().name == Kind::ROLLOUT.name)
}
