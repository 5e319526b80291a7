//! Whether a pipeline that waits for a release may go on.

use super::family::pod_hash;
use super::release::Release;
use super::standing::Standing;
use super::template::images;
use crate::api::Setting;
use crate::api::progress::{Decision, Phase, Verdict};
use crate::model::Kind;
use crate::settings::value_of;
use crate::wording::quoted_list;

/// What the pipeline waits for.
pub(super) struct Goal<'a> {
    images: Vec<&'a str>,
    revision: Option<&'a str>,
    passes_at_pause: bool,
}

impl<'a> Goal<'a> {
    pub fn of(settings: &'a [Setting]) -> Self {
        let images = value_of(settings, "wanted-images").into_iter().flat_map(|list| list.split(','));
        Self {
            images: images.map(str::trim).collect(),
            revision: value_of(settings, "wanted-revision"),
            passes_at_pause: value_of(settings, "pass-at-pause") == Some("true"),
        }
    }

    /// Whether it names a version, and the release is of that one.
    pub fn is_named_and_met(&self, release: &Release) -> bool {
        (self.revision.is_some() || !self.images.is_empty()) && self.mismatch(release).is_none()
    }

    /// The verdict on the version that is waited for, which says nothing of any other.
    pub fn decide(&self, standing: &Standing) -> (Verdict, Decision) {
        let Standing { release, state, .. } = *standing;
        let verdict = standing.verdict();
        if let Some((wanted, found)) = self.mismatch(release) {
            let number = self.revision.and_then(|wanted| wanted.parse().ok());
            let is_past = number.is_some() && release.revision_number() > number;
            let (phase, reason, decision) = match state.saw_wanted || is_past {
                true => (Phase::Aborted, format!("{wanted} was replaced: {found}"), Decision::Fail),
                false => (Phase::Waiting, format!("waiting for {wanted}: {found}"), Decision::Wait),
            };
            let (since, deadline, stall_id) = (None, None, None);
            return (
                Verdict { phase, reason, since, deadline, stall_id, abortable: false, ..verdict },
                decision,
            );
        }
        let decision = match standing.phase {
            Phase::Stalled | Phase::Aborted => Decision::Fail,
            _ if !state.is_observed(release) => Decision::Wait,
            Phase::Complete => Decision::Pass,
            Phase::Waiting if self.passes_at_pause && is_ready_for_approval(standing) => Decision::Pass,
            _ => Decision::Wait,
        };
        (verdict, decision)
    }

    /// What is wanted and what there is, if they differ.
    fn mismatch(&self, release: &Release) -> Option<(String, String)> {
        let found = images(release.template_holder());
        if let Some(image) =
            self.images.iter().find(|wanted| !found.iter().any(|image| is_image(image, wanted)))
        {
            return Some((
                format!("image `{image}`"),
                format!("the pod template has {}", quoted_list(found)),
            ));
        }
        let wanted = self.revision?;
        let number = release.revision_number().map(|number| number.to_string());
        let hash =
            release.pods.replica_set.filter(|_| release.workload.is(Kind::DEPLOYMENT)).and_then(pod_hash);
        let found = number.as_deref().or(Some(release.revision).filter(|revision| !revision.is_empty()));
        let found =
            found.map_or("there is none yet".to_owned(), |found| format!("the current one is {found}"));
        let is_met = [number.as_deref(), hash, Some(release.revision)].contains(&Some(wanted));
        (!is_met).then(|| (format!("revision {wanted}"), found))
    }
}

/// Nobody should be asked to approve a version whose pods are down, or that has had no traffic.
fn is_ready_for_approval(Standing { release, state, now, .. }: &Standing) -> bool {
    let recovered_at = state.shortfall.as_ref().and_then(|shortfall| shortfall.over_at(release));
    state.wait(release).is_some_and(|wait| wait.is_manual())
        && release.pods.available >= release.pods.wanted
        && release.missed_weight.is_none()
        && recovered_at.is_none_or(|at| *now >= at)
}

/// A tag also matches that tag with a digest, and a digest matches whatever tag is beside it.
fn is_image(image: &str, wanted: &str) -> bool {
    fn parts(image: &str) -> (&str, Option<&str>, Option<&str>) {
        let image =
            image.strip_prefix("docker.io/").map_or(image, |it| it.strip_prefix("library/").unwrap_or(it));
        let (tagged, digest) = image.split_once('@').map_or((image, None), |(rest, it)| (rest, Some(it)));
        match tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')) {
            Some((name, tag)) => (name, Some(tag), digest),
            None => (tagged, None, digest),
        }
    }
    let ((name, tag, digest), (wanted_name, wanted_tag, wanted_digest)) = (parts(image), parts(wanted));
    let or_latest = |tag: Option<_>| tag.or(digest.is_none().then_some("latest"));
    name == wanted_name
        && match wanted_digest {
            Some(_) => digest == wanted_digest,
            None => or_latest(tag) == Some(wanted_tag.unwrap_or("latest")),
        }
}
