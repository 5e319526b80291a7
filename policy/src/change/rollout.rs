//! What Argo Rollouts does when a Rollout, its workload, its autoscaler or its analyses change.

use serde_json::Value;

use super::cause::Effect;
use super::review::Review;
use super::safeguards::runs;
use super::template::TemplateChange;
use crate::apply::json::Edit;
use crate::collect::Collect;
use crate::model::autoscaler::Autoscaler;
use crate::model::rollout::{POD_HASH_LABEL, Rollout};
use crate::model::running::{Revision, is_under_way};
use crate::model::{Given, Kind, Object, escape_key};
use crate::transition::{FieldEdit, template_edits};

const REPLICAS: &str = "/spec/replicas";

pub(super) fn compare(review: &mut Review) {
    let template = TemplateChange::of(review);
    if let Some(template) = &template {
        let (effect, remark) = effect_of_new_pods(review, &template.new);
        template.edits.iter().for_each(|edit| review.add_edit(template.holder, edit, effect, remark));
    }
    own_fields(review, template.is_some());
    lender(review, template.as_ref());
    for versions in Autoscaler::KINDS.into_iter().flat_map(|kind| review.all(kind)).collect::<Vec<_>>() {
        if versions.each().any(|scaler| scales(scaler, review.release)) {
            review.compare_spec(versions, Effect::Direct);
        }
    }
    analysis_templates(review);
}

fn effect_of_new_pods(review: &Review, template: &Value) -> (Effect, &'static str) {
    let strategy = review.release.at("spec.strategy.canary");
    if is_fast_rollback(review, template) {
        (Effect::Direct, ", a rollback that skips the steps")
    } else if strategy.exists() && strategy.get("steps").is_empty() && strategy.get("analysis").is_empty() {
        (Effect::Direct, ", and there are no steps")
    } else {
        (Effect::Starts, "")
    }
}

/// Whether `template` is that of the stable ReplicaSet, or of an older one within `rollbackWindow`.
fn is_fast_rollback(review: &Review, template: &Value) -> bool {
    let old = review.before.subject();
    let revisions = Revision::all(review.before, old);
    let stable_hash = old.at("status.stableRS").text();
    let stable = revisions.iter().find(|revision| stable_hash.is_some() && revision.hash() == stable_hash);
    let is_wanted =
        |revision: &&Revision| template_edits(as_in_rollout(**revision, old), template.clone()).is_empty();
    let Some((stable, wanted)) = stable.zip(revisions.iter().find(is_wanted)) else { return false };

    let created = |revision: &Revision| revision.replica_set.at("metadata.creationTimestamp").to_string();
    let (from, to) = (created(wanted), created(stable));
    let between = revisions.iter().map(created).filter(|time| from < *time && *time < to).count();
    let window = review.release.at("spec.rollbackWindow.revisions").int().unwrap_or(0);
    wanted.hash() == stable_hash || from < to && (between as i64) < window
}

/// A ReplicaSet's template, less the hash and the metadata of its role.
fn as_in_rollout(revision: Revision, rollout: Object) -> Value {
    let mut template = revision.template().to_value();
    template.remove(&format!("/metadata/labels/{POD_HASH_LABEL}"));
    let fields = rollout.at("spec.strategy").fields().flat_map(|(_, strategy)| strategy.fields());
    for (map, entries) in
        fields.filter(|(key, _)| key.ends_with("Metadata")).flat_map(|(_, role)| role.fields())
    {
        for (key, _) in entries.fields() {
            template.remove(&format!("/metadata/{map}/{}", escape_key(key)));
        }
    }
    template
}

fn own_fields(review: &mut Review, is_template_known: bool) {
    let release = review.release;
    let versions = review.versions_of(release);
    let is_scaled = versions.was_live() && is_autoscaled(review.after, release);
    let Some(transition) = review.transition(versions, &|_| Vec::new()) else { return };
    let is_under_way = is_under_way(review.before.subject());
    let is_held = transition.new.at("/spec/paused") == true;
    for edit in transition.edits.iter().filter(|edit| edit.is_within("/spec")) {
        let keys = Vec::from_iter(edit.path.split('/').skip(2));
        let (effect, remark) = match keys[..] {
            ["template", ..] => continue,
            ["replicas"] if is_scaled || is_same_size(edit) => continue,
            ["replicas"] | ["selector", ..] => (Effect::Direct, ""),
            ["restartAt"] if edit.new.is_some() => (Effect::Direct, ", which restarts every pod"),
            ["paused"] if is_under_way && !is_held => {
                (Effect::Starts, ", which resumes the release under way")
            }
            ["workloadRef"] | ["workloadRef", "kind" | "name"] if !is_template_known => {
                (Effect::Starts, ", unless the pod template there is the same")
            }
            ["workloadRef", "scaleDown"] if edit.new.as_ref().is_some_and(|mode| mode != "never") => {
                (Effect::Direct, ", which may stop the Deployment's pods")
            }
            ["strategy", _, "steps", ..] if is_under_way => {
                (Effect::Starts, ", so the release under way begins again at its first step")
            }
            ["strategy", _, "stableMetadata" | "activeMetadata", ..] => (Effect::Direct, ""),
            [
                "strategy",
                _,
                "canaryMetadata" | "previewMetadata" | "canaryService" | "trafficRouting",
                ..,
            ] if is_under_way => (Effect::Direct, ", in the middle of a release"),
            ["strategy", _, "stableService" | "activeService" | "pingPong", ..] if edit.old.is_some() => {
                (Effect::Direct, "")
            }
            _ => (Effect::Settings, ""),
        };
        review.add_edit(release, edit, effect, remark);
    }
}

/// The Deployment in `workloadRef` may run pods of its own, which no step holds back.
fn lender(review: &mut Review, template: Option<&TemplateChange>) {
    let release = review.release;
    let Some((kind, name)) = Rollout(release).workload_ref() else { return };
    let versions = review.versions(kind, release.namespace(), name.str().unwrap_or_default());
    let Some(lender) = versions.new else {
        return review.compare_spec(versions, Effect::Direct);
    };
    let Some(transition) = review.transition(versions, &|_| Vec::new()) else { return };
    let is_scaled_down = release.at("spec.workloadRef.scaleDown").text().is_some_and(|mode| mode != "never");
    let is_scaled = versions.was_live() && (is_scaled_down || is_autoscaled(review.after, lender));
    for edit in &transition.edits {
        if edit.path == REPLICAS && !is_scaled {
            review.add_edit(lender, edit, Effect::Direct, "");
        } else if edit.is_within("/spec/selector") {
            review.add_edit(lender, edit, Effect::Settings, "");
        }
    }
    let has_pods = |deployment: &Value| deployment.at(REPLICAS).as_i64() > Some(0);
    if kind == Kind::DEPLOYMENT
        && template.is_some_and(|template| !template.edits.is_empty())
        && has_pods(&transition.new)
        && !is_scaled_down
        && transition.new.at("/spec/paused") != true
    {
        let description = format!("{lender} runs pods of its own, which get the new template at once");
        review.add(lender, REPLICAS, Effect::Direct, description);
    }
}

/// A run copies its templates when it starts, so only later ones see a change.
fn analysis_templates(review: &mut Review) {
    let runs = [review.after, review.before].into_iter().flat_map(runs);
    let templates = runs.flat_map(|run| run.templates).map(|(_, template)| template);
    for template in
        templates.map(|template| ((template.kind().name, template.name()), template)).into_map().into_values()
    {
        let versions = review.versions_of(template);
        // Whatever starts or stops calling a template is a cause of its own.
        if versions.old.is_some() {
            review.compare_spec(versions, Effect::Settings);
        }
    }
}

fn is_same_size(edit: &FieldEdit) -> bool {
    let size = |replicas: &Option<Value>| replicas.clone().unwrap_or(1.into());
    size(&edit.old) == size(&edit.new)
}

fn scales(scaler: Object, workload: Object) -> bool {
    Autoscaler(scaler).scales(workload.kind(), workload.namespace(), workload.name())
}

fn is_autoscaled(given: &Given, workload: Object) -> bool {
    Autoscaler::KINDS.into_iter().flat_map(|kind| given.related(kind)).any(|scaler| scales(scaler, workload))
}
