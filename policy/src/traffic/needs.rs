//! Which objects the traffic functions read beside a subject.

use super::patch;
use crate::api::validate::{Reference, Target};
use crate::model::autoscaler::Autoscaler;
use crate::model::rollout::Rollout;
use crate::model::{Kind, Namespace, Node, Object};
use crate::references::Needs;

pub(super) fn of(subject: Object) -> Vec<Reference> {
    let namespace = subject.namespace();
    let named = |kind, name: &str| plain(target(kind, namespace, Some(name)));
    let all = |kind| plain(target(kind, namespace, None));
    let itself = target(subject.kind(), namespace, Some(subject.name()));
    let referring_to = |kind, named: &Target| Reference { referring_to: Some(named.clone()), ..all(kind) };

    let mut needs = Vec::new();
    if let Some(rollout) = Rollout::of(subject) {
        needs.push(referring_to(Kind::REPLICA_SET, &itself));
        needs.extend(Autoscaler::KINDS.map(|kind| referring_to(kind, &itself)));
        needs.extend(
            subject.at("status.canary.currentExperiment").text().map(|name| named(Kind::EXPERIMENT, name)),
        );
        needs.extend(analysis_templates(rollout).map(plain));
        needs.extend(rollout.canary().into_iter().flat_map(patch::targets).map(plain));
    } else if subject.is(Kind::FLAGGER_CANARY) {
        let name = subject.at("spec.targetRef.name").str().unwrap_or_default();
        needs.extend([name, &format!("{name}-primary")].map(|name| named(Kind::DEPLOYMENT, name)));
        let workload = target(Kind::DEPLOYMENT, namespace, Some(name));
        needs.extend(Autoscaler::KINDS.map(|kind| referring_to(kind, &workload)));
    } else if subject.is(Kind::DEPLOYMENT) {
        let name = subject.name();
        needs.extend(
            ["", "-stable", "-canary", "-baseline"]
                .map(|suffix| named(Kind::DEPLOYMENT, &format!("{name}{suffix}"))),
        );
        needs.extend([Kind::SERVICE, Kind::TRAFFIC_SPLIT, Kind::HTTP_ROUTE, Kind::GRPC_ROUTE].map(all));
        needs.push(all(Kind::VIRTUAL_SERVICE));
    } else if !subject.is_secret() {
        needs.push(plain(itself));
    }
    needs
}

pub(super) fn of_plan(subject: Object) -> Vec<Reference> {
    let namespace = subject.namespace();
    let mut needs = of(subject);
    needs.push(plain(target(subject.kind(), namespace, Some(subject.name()))));
    needs.push(plain(target(Kind::RESOURCE_QUOTA, namespace, None)));
    // The controller rejects a release for faults in these too.
    let required = Needs::of(subject);
    let required = required.iter().filter(|need| need.required_by.is_some());
    needs.extend(required.map(|need| plain(need.target.into())));
    needs
}

pub(crate) fn target(kind: Kind, namespace: Namespace, name: Option<&str>) -> Target {
    Target {
        group: kind.group.to_owned(),
        kind: kind.name.to_owned(),
        namespace: namespace.0.map(str::to_owned),
        name: name.map(str::to_owned),
    }
}

fn plain(target: Target) -> Reference {
    Reference { target, referring_to: None, follow: false }
}

/// The templates of the analyses that a release waits for.
fn analysis_templates(rollout: Rollout<'_>) -> impl Iterator<Item = Target> {
    let strategy = rollout.0.at("spec.strategy");
    let in_steps = strategy.at("canary.steps").items();
    let in_steps = in_steps.flat_map(|step| [step.at("analysis.templates"), step.at("experiment.analyses")]);
    let around_switch =
        ["blueGreen.prePromotionAnalysis.templates", "blueGreen.postPromotionAnalysis.templates"];
    let lists = in_steps.chain(around_switch.map(|path| strategy.at(path)));
    lists.flat_map(Node::items).filter_map(move |reference| {
        let name = Some(reference.get("templateName").text()?);
        Some(match reference.get("clusterScope").is_true() {
            true => target(Kind::CLUSTER_ANALYSIS_TEMPLATE, Namespace::ANY, name),
            false => target(Kind::ANALYSIS_TEMPLATE, rollout.0.namespace(), name),
        })
    })
}
