//! The stages of a blue-green Rollout.

use super::wait::{Analyses, Wait};
use super::{Draft, Serving};
use crate::api::InvalidInput;
use crate::model::Node;
use crate::model::duration::in_words;
use crate::traffic::number::count;

/// Adds the stages, and returns the name of the strategy.
pub(super) fn plan<'a>(strategy: Node<'a>, draft: &mut Draft<'a>) -> Result<String, InvalidInput> {
    let replicas = draft.replicas;
    let (analyses, start_up) = (Analyses::given_with(draft), draft.start_up()?);
    let preview_count = strategy.get("previewReplicaCount");
    let (active, preview) =
        (Serving(replicas, 100.0), Serving(count(preview_count)?.unwrap_or(replicas), 0.0));
    let standby = Serving(replicas, 0.0);
    let unseen = match count(strategy.get("abortScaleDownDelaySeconds"))?.unwrap_or(30) {
        0 => "no traffic has moved; the preview stays up".to_owned(),
        delay => format!("no traffic has moved; preview stops in {}", in_words(delay.into())),
    };
    let switches_back = "the active Service switches back at once";

    draft
        .stage("start the preview", active, preview)
        .asked_by(preview_count)
        .waits(start_up)
        .if_aborted(&unseen);
    if let Some(analysis) = strategy.get("prePromotionAnalysis").present() {
        let wait = analyses.run(analysis.get("templates").items(), draft);
        draft
            .stage("pre-promotion analysis", active, preview)
            .asked_by(analysis)
            .waits(wait)
            .if_aborted(&unseen);
    }
    let (automatic, delay) = (strategy.get("autoPromotionEnabled"), strategy.get("autoPromotionSeconds"));
    if automatic.bool() == Some(false) {
        let stage = draft.stage("pause until promoted", active, preview);
        stage.asked_by(automatic).waits(Wait::OPEN_ENDED).if_aborted(&unseen);
    } else if let Some(seconds @ 1..) = count(delay)?.map(u64::from) {
        let stage = draft.stage(format!("pause {}", in_words(seconds)), active, preview);
        stage.asked_by(delay).waits(Wait::seconds(seconds)).if_aborted(&unseen);
    }
    if preview.0 < replicas {
        draft.stage("scale the preview up", active, standby).waits(start_up).if_aborted(&unseen);
    }

    let post_promotion = strategy.get("postPromotionAnalysis").present();
    let too_late = "too late: apply the old version again";
    draft
        .stage("switch the active Service", standby, active)
        .asked_by(strategy.get("activeService"))
        .if_aborted(if post_promotion.is_some() { switches_back } else { too_late });
    if let Some(analysis) = post_promotion {
        let wait = analyses.run(analysis.get("templates").items(), draft);
        draft
            .stage("post-promotion analysis", standby, active)
            .asked_by(analysis)
            .waits(wait)
            .if_aborted(switches_back);
    }
    let delay = strategy.get("scaleDownDelaySeconds");
    draft
        .stage("stop the old pods", Serving(0, 0.0), active)
        .asked_by(delay)
        .waits(Wait::seconds(count(delay)?.unwrap_or(30).into()))
        .peaks_at(replicas * 2)
        .if_aborted(too_late);
    Ok("blue-green".to_owned())
}
