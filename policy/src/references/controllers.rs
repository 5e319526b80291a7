//! What the rules about Flagger, and about controllers that fight, need.

use super::Needs;
use crate::model::argocd::{Application, PARAMETERS_NAME, SETTINGS_NAME};
use crate::model::autoscaler::{Autoscaler, LIMIT_RANGE};
use crate::model::flagger::{self, FlaggerCanary};
use crate::model::flux::{self, Flux};
use crate::model::generated::Generated;
use crate::model::rollout::{Canary, Rollout};
use crate::model::{Kind, Namespace, Node, Object, configuration, selecting};
use crate::routers::{self, InUse};

pub(super) fn collect<'a>(subject: Object<'a>, in_use: &[InUse<'a>], needs: &mut Needs<'a>) {
    if let Some(rollout) = Rollout::of(subject) {
        of_rollout(rollout, in_use, needs);
    } else if let Some(canary) = FlaggerCanary::of(subject) {
        of_flagger_canary(canary, needs);
    } else if let Some(scaler) = Autoscaler::of(subject) {
        of_autoscaler(scaler, needs);
    } else if let Some(application) = Application::of(subject) {
        of_application(application, needs);
    } else if subject.is(Kind::DEPLOYMENT) {
        of_deployment(subject, needs);
    } else if let Some(destination) = Flux::of(subject).and_then(Flux::destination) {
        needs.named(Kind::NAMESPACE, Namespace::ANY, destination);
    } else if configuration::KINDS.contains(&subject.kind()) && !subject.is_live() {
        needs.all(Kind::FLAGGER_CANARY, subject.namespace()).follow();
    }
}

/// The name in a workload's `app` label or the like. Workloads refer to the Deployment of that name,
/// whether or not there is one, so that those with a common label find each other through the index.
fn app_name(workload: Object<'_>) -> Option<&str> {
    flagger::selector_label(workload)?.1.text()
}

fn of_deployment<'a>(deployment: Object<'a>, needs: &mut Needs<'a>) {
    let (namespace, name) = (deployment.namespace(), deployment.name());
    if let Some(app) = app_name(deployment) {
        needs.named(Kind::DEPLOYMENT, namespace, app);
    }
    if !deployment.is_live() {
        for kind in [Kind::HPA, Kind::SCALED_OBJECT, Kind::FLAGGER_CANARY, Kind::ROLLOUT] {
            needs.referring_to(kind, namespace, (Kind::DEPLOYMENT, namespace, name));
        }
        applications(namespace, needs);
        flux_owners(deployment, needs);
    }
}

fn of_rollout<'a>(rollout: Rollout<'a>, in_use: &[InUse<'a>], needs: &mut Needs<'a>) {
    let (namespace, name) = (rollout.0.namespace(), rollout.0.name());
    for scaler in Autoscaler::KINDS {
        needs.referring_to(scaler, namespace, (Kind::ROLLOUT, namespace, name)).follow();
    }
    // The Deployment that it was converted from, or that lends it a template.
    needs.named(Kind::DEPLOYMENT, namespace, name);
    autoscalers(Kind::DEPLOYMENT, namespace, name, needs);
    if let Some((kind, field)) = rollout.workload_ref()
        && let Some(lender) = field.text().filter(|lender| (kind, *lender) != (Kind::DEPLOYMENT, name))
    {
        autoscalers(kind, namespace, lender, needs);
    }
    if let Some(app) = app_name(rollout.0) {
        needs.named(Kind::DEPLOYMENT, namespace, app);
        needs.referring_to(Kind::DEPLOYMENT, namespace, (Kind::DEPLOYMENT, namespace, app));
        needs.referring_to(Kind::ROLLOUT, namespace, (Kind::DEPLOYMENT, namespace, app));
    }
    applications(namespace, needs);
    flux_owners(rollout.0, needs);
    selectors_of(rollout, needs);
    if let Some(strategy) = rollout.blue_green() {
        needs.users_of(strategy.get("activeService"), Kind::INGRESS);
    }

    for object in routers::routing_objects(in_use) {
        needs.referring_to(Kind::ROLLOUT, Namespace::ANY, (object.kind, object.namespace, object.name));
        if !object.namespace.may_be(namespace) {
            applications(object.namespace, needs);
        }
    }
}

fn of_flagger_canary<'a>(canary: FlaggerCanary<'a>, needs: &mut Needs<'a>) {
    let namespace = canary.0.namespace();
    let ingress = (Kind::INGRESS, canary.0.at("spec.ingressRef.name"));
    for (kind, field) in canary.workload().into_iter().chain(canary.autoscaler()).chain([ingress]) {
        let Some(name) = field.text() else { continue };
        needs.named(kind, namespace, name).required_by(field);
    }
    for metric in canary.metrics() {
        if let Some((namespace, field)) = metric.template()
            && let Some(name) = field.text()
        {
            needs.named(Kind::METRIC_TEMPLATE, namespace, name).required_by(field);
            needs.named(Kind::METRIC_TEMPLATE, Namespace::ANY, name);
        } else if !metric.is_built_in() {
            needs.named(Kind::METRIC_TEMPLATE, namespace, metric.name());
        }
    }
    let Some((kind, field)) = canary.workload() else { return };
    let (Some(target), Some(apex)) = (field.text(), canary.apex_name().text()) else { return };
    autoscalers(kind, namespace, target, needs);
    needs.named(Kind::SERVICE, namespace, apex);
    needs.referring_to(Kind::FLAGGER_CANARY, namespace, (Kind::SERVICE, namespace, apex));
    needs.referring_to(Kind::FLAGGER_CANARY, namespace, (kind, namespace, target));
    needs.referring_to(Kind::ROLLOUT, namespace, (kind, namespace, target));
    if namespace.0.is_some() {
        needs.all(Kind::SERVICE, namespace);
        needs.all(Kind::DEPLOYMENT, namespace);
    }
    for kind in selecting::KINDS {
        needs.all(kind.resource.kind, namespace);
    }
    let provider = canary.likely_provider();
    for generated in Generated::all(canary, provider).into_iter().filter(|_| !canary.0.is_live()) {
        needs.all(generated.kind, namespace);
    }
    if let Some(kind) = provider.route_kind() {
        needs.referring_to(kind, Namespace::ANY, (Kind::SERVICE, namespace, apex));
    }
}

/// All that may select a Rollout's pods, if it makes some whose labels are not the template's.
fn selectors_of<'a>(rollout: Rollout<'a>, needs: &mut Needs<'a>) {
    let (namespace, written) = (rollout.0.namespace(), rollout.0.at("spec.template.metadata.labels"));
    let mut keys = rollout.role_labels().flat_map(Node::fields);
    let overwrites = keys.any(|(key, _)| !written.exists() || written.find(key).is_some());
    let mut templates = rollout.canary().into_iter().flat_map(Canary::experiment_templates);
    if overwrites || templates.any(|template| template.get("service").exists()) {
        needs.all(Kind::SERVICE, namespace);
    }
    for kind in selecting::KINDS.iter().filter(|_| overwrites) {
        needs.all(kind.resource.kind, namespace);
    }
}

/// The Kustomizations and HelmReleases that may apply a manifest.
fn flux_owners<'a>(workload: Object<'a>, needs: &mut Needs<'a>) {
    let Some(namespace) = workload.namespace().0.filter(|_| !workload.is_live()) else { return };
    for kind in flux::KINDS {
        needs.referring_to(kind, Namespace::ANY, (Kind::NAMESPACE, Namespace::ANY, namespace));
    }
}

fn of_autoscaler<'a>(scaler: Autoscaler<'a>, needs: &mut Needs<'a>) {
    let Some(name) = scaler.target().get("name").text() else { return };
    // By the kind alone, so that one with a wrong `apiVersion` is found too.
    let written = scaler.target_kind();
    let kind = [Kind::ROLLOUT, Kind::DEPLOYMENT].into_iter().find(|kind| kind.name == written.name);
    needs.named(kind.unwrap_or(written), scaler.0.namespace(), name);
    // So that a Canary finds the scaler of its primary through its target.
    if let Some(target) = name.strip_suffix("-primary").filter(|_| scaler.0.is(Kind::SCALED_OBJECT)) {
        needs.named(Kind::DEPLOYMENT, scaler.0.namespace(), target);
    }
    if kind == Some(Kind::ROLLOUT) {
        needs.all(LIMIT_RANGE, scaler.0.namespace());
    }
}

fn of_application<'a>(application: Application<'a>, needs: &mut Needs<'a>) {
    if let Some(destination) = application.destination_namespace() {
        needs.named(Kind::NAMESPACE, Namespace::ANY, destination);
    }
    for name in [SETTINGS_NAME, PARAMETERS_NAME] {
        needs.named(Kind::CONFIG_MAP, application.object.namespace(), name);
    }
}

fn autoscalers<'a>(kind: Kind<'a>, namespace: Namespace<'a>, name: &'a str, needs: &mut Needs<'a>) {
    for scaler in Autoscaler::KINDS {
        needs.referring_to(scaler, namespace, (kind, namespace, name));
    }
}

/// The Applications that may sync into a namespace, with Argo CD's settings.
fn applications<'a>(namespace: Namespace<'a>, needs: &mut Needs<'a>) {
    for kind in Application::KINDS {
        match namespace.0 {
            Some(name) => needs.referring_to(kind, Namespace::ANY, (Kind::NAMESPACE, Namespace::ANY, name)),
            None => needs.all(kind, Namespace::ANY),
        }
        .follow();
    }
}
