//! What follows when a ConfigMap or a Secret of a release's pods changes.

use super::cause::Effect;
use super::flagger::effect_of_trigger;
use super::review::{Review, Versions};
use crate::model::configuration::{self, Reading, flagger_tracking, is_tracked_by_flagger};
use crate::model::running::{stable_template, template_of};
use crate::model::{Kind, Object, escape_key};
use crate::transition::ChangedKey;

pub(super) fn compare(review: &mut Review) {
    let old = review.before.subject();
    let running = [stable_template(old, review.before), template_of(old, review.before)];
    let running = Vec::from_iter(running.into_iter().flatten().flat_map(Reading::all));
    let next = template_of(review.release, review.after).map(Reading::all).unwrap_or_default();

    for versions in configuration::KINDS.into_iter().flat_map(|kind| review.all(kind)).collect::<Vec<_>>() {
        let Some(source) = versions.each().next() else { continue };
        let readers = Vec::from_iter(running.iter().copied().filter(|reading| reading.source.is(source)));
        // What only the new pods read comes with the change to their template.
        if readers.is_empty() {
            continue;
        }
        let is_still_read = next.iter().any(|reading| reading.source.is(source));
        // Running pods prove that it exists, so the live state that was given just leaves it out.
        let is_unseen =
            versions.old.is_none() && old.is_live() && readers.iter().any(|reader| !reader.is_optional);
        if is_unseen || versions.new.is_none() && !is_still_read {
            continue;
        }
        let is_flagger = review.release.is(Kind::FLAGGER_CANARY);
        if is_flagger && is_still_read {
            with_flagger(review, versions, source);
        }
        if !is_flagger || !is_tracked_by_flagger(versions.old.unwrap_or(source)) {
            shared_with_running_pods(review, versions, source, &readers);
        }
    }
}

fn shared_with_running_pods<'a>(
    review: &mut Review<'a>,
    versions: Versions<'a>,
    source: Object,
    readers: &[Reading],
) {
    if versions.old.and(versions.new).is_none() {
        return review.compare_spec(versions, Effect::Direct);
    }
    let Some(transition) = review.transition(versions, &|_| Vec::new()) else { return };
    for changed in transition.changed_keys() {
        if readers.iter().any(|reader| reader.includes(changed.key)) {
            add_key(review, source, &changed, Effect::Direct, "");
        }
    }
}

/// Flagger releases when the set of objects that it tracks changes, or the `data` of one of them.
fn with_flagger<'a>(review: &mut Review<'a>, versions: Versions<'a>, source: Object) {
    let (effect, remark) = effect_of_trigger(review.release);
    match (versions.old.map(is_tracked_by_flagger), versions.new.map(is_tracked_by_flagger)) {
        (None, Some(true)) => review.compare_spec(versions, effect),
        (Some(true), None) => review.compare_spec(versions, Effect::Settings),
        (Some(true), Some(true)) => {
            let Some(transition) = review.transition(versions, &|_| Vec::new()) else { return };
            for changed in transition.changed_keys() {
                if transition.old["data"].get(changed.key) == transition.new["data"].get(changed.key) {
                    add_key(
                        review,
                        source,
                        &changed,
                        Effect::Settings,
                        ", but Flagger does not watch `binaryData`",
                    );
                } else {
                    add_key(review, source, &changed, effect, remark);
                }
            }
        }
        (Some(was_tracked), Some(is_tracked)) if was_tracked != is_tracked => {
            let verb = if is_tracked { "starts" } else { "stops" };
            let description = format!("Flagger {verb} tracking {source}{remark}");
            review.add(source, &flagger_tracking(source).pointer(), effect, description);
        }
        _ => {}
    }
}

fn add_key(review: &mut Review, source: Object, changed: &ChangedKey, effect: Effect, remark: &str) {
    let ChangedKey { key, is_added, is_removed } = *changed;
    let written = review.versions_of(source).each().find_map(|version| configuration::entry(version, key));
    let path = written.map_or_else(|| format!("/data/{}", escape_key(key)), |field| field.pointer());
    let what = match (is_added, is_removed) {
        (true, _) => "is added",
        (_, true) => "is removed",
        _ => "changes",
    };
    review.add(source, &path, effect, format!("the key `{key}` of {source} {what}{remark}"));
}
