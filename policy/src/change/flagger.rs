//! What Flagger does when a Canary, its target, its autoscaler or its metric templates change.

use super::cause::Effect;
use super::review::Review;
use super::template::TemplateChange;
use crate::collect::Collect;
use crate::model::flagger::FlaggerCanary;
use crate::model::running::is_under_way;
use crate::model::{Kind, Object};

const AT_PROMOTION: &str = ", which the primary gets at the next promotion";
const SUSPENDED: &str = ", but the Canary is suspended";

pub(super) fn compare(review: &mut Review) {
    if let Some(template) = TemplateChange::of(review) {
        let (effect, remark) = effect_of_trigger(review.release);
        template.edits.iter().for_each(|edit| review.add_edit(template.holder, edit, effect, remark));
    }
    own_fields(review);
    target(review);

    let (canary, namespace) = (FlaggerCanary(review.release), review.release.namespace());
    // The primary's autoscaler is a copy, which Flagger updates only when it promotes.
    if let Some((kind, name)) = canary.autoscaler() {
        review
            .compare_spec(review.versions(kind, namespace, name.str().unwrap_or_default()), Effect::Settings);
    }
    let templates = canary.metrics().filter_map(|metric| metric.template());
    let templates = templates.filter_map(|(namespace, name)| Some(((namespace.0, name.text()?), namespace)));
    for ((_, name), namespace) in templates.into_map() {
        let versions = review.versions(Kind::METRIC_TEMPLATE, namespace, name);
        if versions.old.is_some() {
            review.compare_spec(versions, Effect::Settings);
        }
    }
}

/// What follows when Flagger sees a new revision.
pub(super) fn effect_of_trigger(canary: Object) -> (Effect, &'static str) {
    let has_analysis = canary.at("spec.analysis").exists() || canary.at("spec.canaryAnalysis").exists();
    if canary.at("spec.suspend").is_true() {
        (Effect::Settings, SUSPENDED)
    } else if FlaggerCanary(canary).skips_analysis() || !has_analysis {
        (Effect::Direct, ", and Flagger promotes it with no analysis")
    } else {
        (Effect::Starts, "")
    }
}

fn own_fields(review: &mut Review) {
    let release = review.release;
    let Some(transition) = review.transition(review.versions_of(release), &|_| Vec::new()) else { return };
    let is_under_way = is_under_way(review.before.subject());
    let is_suspended = release.at("spec.suspend").is_true();
    for edit in transition.edits.iter().filter(|edit| edit.is_within("/spec")) {
        let (effect, remark) = match edit.path.split('/').nth(2).unwrap_or_default() {
            "suspend" if is_under_way && !is_suspended => {
                (Effect::Starts, ", which resumes the release under way")
            }
            "suspend" => (Effect::Settings, ""),
            _ if is_suspended => (Effect::Settings, SUSPENDED),
            // Flagger writes its Services and routes from these at every interval.
            "service" | "provider" | "targetRef" | "ingressRef" | "routeRef" | "upstreamRef" => {
                (Effect::Direct, "")
            }
            "autoscalerRef" if !edit.is_within("/spec/autoscalerRef/primaryScalerReplicas") => {
                (Effect::Direct, "")
            }
            "skipAnalysis" if is_under_way && FlaggerCanary(release).skips_analysis() => {
                (Effect::Direct, ", which promotes the release under way")
            }
            _ if is_under_way => (Effect::Settings, ", also for the release under way"),
            _ => (Effect::Settings, ""),
        };
        review.add_edit(release, edit, effect, remark);
    }
}

/// All of the target but its pod template.
fn target(review: &mut Review) {
    let release = review.release;
    let reference = release.at("spec.targetRef");
    let workload = FlaggerCanary(release).workload().map(|(kind, _)| kind);
    let name = reference.get("name").str().unwrap_or_default();
    let versions = review.versions(workload.unwrap_or(Kind::of(reference)), release.namespace(), name);
    let Some(target) = versions.new else { return review.compare_spec(versions, Effect::Settings) };
    let Some(transition) = review.transition(versions, &|_| Vec::new()) else { return };
    for edit in transition.edits.iter().filter(|edit| edit.is_within("/spec")) {
        let (effect, remark) = match workload {
            // A Service, of Kubernetes or of Knative, is released as a whole.
            None => effect_of_trigger(release),
            Some(_) if edit.is_within("/spec/template") => continue,
            // Between releases Flagger keeps the target at zero.
            Some(_) if edit.is_within("/spec/replicas") && versions.was_live() => continue,
            Some(_) => (Effect::Settings, AT_PROMOTION),
        };
        review.add_edit(target, edit, effect, remark);
    }
}
