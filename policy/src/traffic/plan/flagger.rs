//! The stages of a Flagger Canary. Flagger makes one move in each interval.

use super::wait::Wait;
use super::{Draft, Serving};
use crate::api::InvalidInput;
use crate::api::traffic::Stage;
use crate::model::{Kind, Node, Object, duration};
use crate::traffic::number::{bounded, count, pods_or_percent};
use crate::wording::counted;

const ALL: u32 = 100;
const UNSEEN: &str = "no traffic has moved; the canary stops";
const RETURNS: &str = "traffic returns at once; the canary stops";
const TOO_LATE: &str = "too late: apply the old version again";

/// Adds the stages, and returns the name of the strategy.
pub(super) fn plan(what_if: Option<u32>, draft: &mut Draft) -> Result<String, InvalidInput> {
    let spec = draft.subject.spec();
    let analysis = spec.get("analysis").present().unwrap_or(spec.get("canaryAnalysis"));
    let surge = size_up(what_if, draft)?;
    let interval =
        analysis.get("interval").str().and_then(duration::seconds).map_or(60, |seconds| seconds.max(10));
    let mut schedule = Schedule { draft, analysis, interval: interval.unsigned_abs() };

    let routed = spec.get("provider").str() != Some("kubernetes");
    let iterations = count(analysis.get("iterations"))?.filter(|iterations| *iterations > 0);
    let gate = schedule.gate("confirm-rollout");
    schedule.stage("start the canary", 0, 1).waits(gate);
    let (name, weight) = match iterations {
        _ if spec.get("skipAnalysis").is_true() || !analysis.exists() => ("no analysis", Some(0)),
        _ if !routed => ("blue-green", Some(schedule.test(iterations.unwrap_or(10), "test"))),
        Some(iterations) if !analysis.get("match").is_empty() => {
            schedule.draft.note(
                "an A/B test sends the canary whatever matches, a share that the manifest cannot tell".into(),
            );
            ("A/B test", Some(schedule.test(iterations, "send matching requests")))
        }
        Some(iterations) => {
            schedule.test(iterations, if analysis.get("mirror").is_true() { "mirror" } else { "test" });
            schedule.stage("switch to the canary", ALL, 1);
            ("blue-green", Some(ALL))
        }
        None => ("canary", schedule.raise_weight()?),
    };
    if let Some(weight) = weight {
        schedule.promote(weight, surge)?;
    }
    Ok(format!("Flagger {name}"))
}

/// Chooses the number of replicas, and returns how many more the primary has while it is updated.
fn size_up(what_if: Option<u32>, draft: &mut Draft) -> Result<u32, InvalidInput> {
    let target = draft.subject.at("spec.targetRef");
    let name = target.get("name").str().unwrap_or_default();
    let find = |name: &str| {
        draft
            .related
            .iter()
            .copied()
            .find(|object| object.is_named(Kind::DEPLOYMENT, draft.subject.namespace(), name))
    };
    // Between releases Flagger keeps the target at zero, and the primary has the real number.
    let workloads: Vec<Object> =
        [find(name), find(&format!("{name}-primary"))].into_iter().flatten().collect();
    let stated =
        workloads.iter().find_map(|workload| workload.at("spec.replicas").int().filter(|count| *count > 0));
    draft.choose_replicas(
        what_if.or(stated.map(bounded)),
        target.get("kind").str().unwrap_or_default(),
        name,
    );
    match workloads.first().map(|workload| workload.at("spec.strategy")) {
        Some(strategy) if strategy.get("type").str() == Some("Recreate") => Ok(0),
        Some(strategy) => {
            Ok(pods_or_percent(strategy.at("rollingUpdate.maxSurge"), draft.replicas, u64::div_ceil)?
                .min(draft.replicas))
        }
        None => Ok(draft.replicas.div_ceil(4)),
    }
}

struct Schedule<'d, 'a> {
    draft: &'d mut Draft<'a>,
    analysis: Node<'a>,
    interval: u64,
}

impl Schedule<'_, '_> {
    /// A stage with both workloads at full size.
    fn stage(&mut self, action: impl Into<String>, weight: u32, intervals: u32) -> &mut Stage {
        let side = |weight| Serving(self.draft.replicas, f64::from(weight));
        let (primary, canary) = (side(ALL - weight), side(weight));
        let wait = Wait::seconds(self.interval.saturating_mul(intervals.into()));
        self.draft.stage(action, primary, canary).waits(wait).if_aborted(if weight == 0 {
            UNSEEN
        } else {
            RETURNS
        })
    }

    /// The wait for webhooks of a type that holds the release until they agree.
    fn gate(&self, kind: &str) -> Wait {
        let gated = self.analysis.get("webhooks").items().any(|hook| hook.get("type").str() == Some(kind));
        if gated { Wait::OPEN_ENDED } else { Wait::default() }
    }

    /// Checks with no weight on the canary, which it returns.
    fn test(&mut self, iterations: u32, action: &str) -> u32 {
        let field = self.analysis.get("iterations");
        self.stage(format!("{action}, {}", counted(iterations, "check")), 0, iterations).asked_by(field);
        0
    }

    /// Returns the last weight, or `None` if the weights never reach the one that promotes.
    fn raise_weight(&mut self) -> Result<Option<u32>, InvalidInput> {
        let (step_field, list_field) = (self.analysis.get("stepWeight"), self.analysis.get("stepWeights"));
        let step = count(step_field)?.unwrap_or(0);
        let listed =
            list_field.items().filter_map(|item| count(item).transpose()).collect::<Result<Vec<_>, _>>()?;
        let most = count(self.analysis.get("maxWeight"))?.filter(|most| *most > 0);
        let goal = listed.last().map(|last| ALL.min(*last)).or(most).unwrap_or(ALL);
        let after = |weight: u32| match listed.first() {
            _ if step > 0 => weight + step,
            None => weight,
            Some(&first) if weight == 0 => first,
            Some(_) => listed.windows(2).find(|pair| pair[0] == weight).map_or(ALL, |pair| pair[1]),
        };

        if let Some(mirror) = Some(self.analysis.get("mirror")).filter(|mirror| mirror.is_true()) {
            self.stage("mirror", 0, 1).asked_by(mirror);
        }
        let gate = self.gate("confirm-traffic-increase");
        let mut weight = 0;
        while weight < goal {
            let next = after(weight).min(ALL);
            if next <= weight {
                self.stage("stall", weight, 0).waits(Wait::OPEN_ENDED);
                self.draft
                    .note(format!("the release never finishes: no step leads from {weight}% to {goal}%"));
                return Ok(None);
            }
            weight = next;
            let field = if step > 0 { step_field } else { list_field };
            self.stage(format!("weight {weight}"), weight, 1).asked_by(field).waits(gate);
        }
        Ok(Some(weight))
    }

    /// The primary takes the new version and then the traffic, and the canary stops.
    fn promote(&mut self, mut weight: u32, surge: u32) -> Result<(), InvalidInput> {
        let (replicas, gate) = (self.draft.replicas, self.gate("confirm-promotion"));
        let peak = (replicas * 2).saturating_add(surge);
        self.stage("update the primary", weight, 1).waits(gate).peaks_at(peak).if_aborted(TOO_LATE);
        let field = self.analysis.get("stepWeightPromotion");
        let step = count(field)?.filter(|step| *step > 0).unwrap_or(ALL);
        while weight > 0 {
            weight = weight.saturating_sub(step);
            self.stage(format!("primary weight {}", ALL - weight), weight, 1)
                .asked_by(field)
                .if_aborted(TOO_LATE);
        }
        let stage = self.draft.stage("stop the canary", Serving(replicas, 100.0), Serving(0, 0.0));
        stage.peaks_at(replicas * 2).if_aborted(TOO_LATE);
        Ok(())
    }
}
