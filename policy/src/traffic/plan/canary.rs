//! The stages of a canary Rollout.

use super::wait::{Analyses, Wait};
use super::{Draft, Serving};
use crate::api::InvalidInput;
use crate::model::duration::{in_words, pause_seconds};
use crate::model::rollout::Canary;
use crate::releases::ArgoVersion;
use crate::traffic::number::count;
use crate::traffic::rehearsal::{Moment, peak_between, rehearse, template_pods};
use crate::traffic::replicas::{Counts, abort_delay_seconds};
use crate::traffic::strategy::{Scale, Step, Strategy};
use crate::wording::counted;

/// Adds the stages, and returns the name of the strategy.
pub(super) fn plan<'a>(
    canary: Canary<'a>,
    argo: Option<ArgoVersion>,
    draft: &mut Draft<'a>,
) -> Result<String, InvalidInput> {
    let strategy = Strategy::read(canary, draft.replicas, argo)?;
    let (analyses, start_up) = (Analyses::given_with(draft), draft.start_up()?);
    let start_up =
        |from: Counts, to: Counts| if to.canary > from.canary { start_up } else { Wait::default() };

    let mut pods = Counts { canary: 0, stable: strategy.replicas };
    for moment in rehearse(&strategy) {
        let (action, mut wait) = describe(moment.step, &analyses, draft);
        if strategy.never_completes(&moment) {
            draft
                .note(format!("`{action}` never completes: its pods cannot meet `replicaProgressThreshold`"));
            wait = Wait::OPEN_ENDED;
        }
        let experiment_pods = moment.experiment_templates().map(template_pods).fold(0, u32::saturating_add);
        let (stable, new) = serving(&strategy, &moment);
        let stage = draft.stage(action, stable, new);
        stage.asked_percent = strategy.total.percent(moment.step.weight);
        stage
            .asked_by(moment.step.node)
            .waits(wait)
            .waits(start_up(pods, moment.pods))
            .peaks_at(moment.peak.saturating_add(experiment_pods))
            .if_aborted(abort_effect(&strategy, moment.pods, new.1));
        pods = moment.pods;
    }

    let keeps_stable = strategy.routed && !strategy.dynamic_stable_scale;
    let floor = if strategy.routed && strategy.replicas > 0 { strategy.min_pods } else { 0 };
    let end = Counts {
        canary: strategy.replicas.max(floor),
        stable: if keeps_stable { strategy.replicas } else { 0 },
    };
    draft
        .stage("promote", Serving(end.stable, 0.0), Serving(end.canary, 100.0))
        .waits(start_up(pods, end))
        .peaks_at(peak_between(&strategy, pods, end))
        .if_aborted(abort_effect(&strategy, end, 100.0));
    if keeps_stable {
        let delay = canary.0.get("scaleDownDelaySeconds");
        draft
            .stage("stop the old pods", Serving(0, 0.0), Serving(end.canary, 100.0))
            .asked_by(delay)
            .waits(Wait::seconds(count(delay)?.unwrap_or(30).into()))
            .peaks_at(end.canary + end.stable)
            .if_aborted("too late: apply the old version again");
    }
    Ok(name(canary))
}

fn name(canary: Canary) -> String {
    let mut routers = Vec::new();
    for (key, settings) in canary.0.get("trafficRouting").fields().filter(|(_, settings)| settings.is_map()) {
        match key {
            "plugins" => routers.extend(settings.fields().map(|(plugin, _)| plugin)),
            _ => routers.push(key),
        }
    }
    format!("canary with {}", if routers.is_empty() { "no router".to_owned() } else { routers.join(" and ") })
}

/// The stable side and the canary.
fn serving(strategy: &Strategy, moment: &Moment) -> (Serving, Serving) {
    let Counts { canary, stable } = moment.pods;
    let percent = |weight, pods| match canary + stable {
        _ if strategy.routed => strategy.total.percent(weight),
        0 => 0.0,
        all => f64::from(pods) * 100.0 / f64::from(all),
    };
    (
        Serving(stable, percent(moment.split.stable(), stable)),
        Serving(canary, percent(moment.split.canary(), canary)),
    )
}

fn describe<'a>(step: Step<'a>, analyses: &Analyses<'a>, draft: &mut Draft) -> (String, Wait) {
    let Some((kind, body)) = step.node.fields().find(|(_, body)| body.exists()) else {
        return ("empty step".to_owned(), Wait::default());
    };
    let name = || body.get("name").str().unwrap_or_default().to_owned();
    let (detail, wait) = match kind {
        "setWeight" => (step.weight.to_string(), Wait::default()),
        "setCanaryScale" => match step.pin.map(|pin| pin.scale) {
            Some(Scale::Replicas(count)) => (counted(count, "pod"), Wait::default()),
            Some(Scale::Weight(weight)) => (format!("weight {weight}"), Wait::default()),
            None => ("to match".to_owned(), Wait::default()),
        },
        "pause" => match Wait::of(pause_seconds(body.get("duration"))) {
            wait if wait.open_ended => ("until promoted".to_owned(), wait),
            wait => (in_words(wait.seconds), wait),
        },
        "analysis" => {
            let templates = body.get("templates").items();
            let names: Vec<_> =
                templates.clone().filter_map(|template| template.get("templateName").str()).collect();
            (names.join(", "), analyses.run(templates, draft))
        }
        "experiment" => {
            let weights = body.get("templates").items().filter_map(|template| template.get("weight").int());
            let weights: Vec<_> = weights.map(|weight| weight.to_string()).collect();
            (weights.join("+"), analyses.experiment(body, draft))
        }
        "plugin" => (name(), Wait::OPEN_ENDED),
        _ => (name(), Wait::default()),
    };
    (format!("{kind} {detail}").trim_end().to_owned(), wait)
}

fn abort_effect(strategy: &Strategy, pods: Counts, canary_percent: f64) -> String {
    match (strategy.replicas.saturating_sub(pods.stable), abort_delay_seconds(strategy)) {
        (0, _) if pods.canary == 0 => "nothing to undo".to_owned(),
        (0, 0) if strategy.routed && canary_percent > 0.0 => "traffic returns at once".to_owned(),
        (0, 0) => "the canary stops at once".to_owned(),
        (0, delay) if canary_percent > 0.0 => {
            format!("traffic returns at once; canary stops in {}", in_words(delay.into()))
        }
        (0, delay) => format!("the canary stops in {}", in_words(delay.into())),
        (missing, _) => format!("traffic returns as stable starts {}", counted(missing, "pod")),
    }
}
