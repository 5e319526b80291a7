//! A whole release, worked out before it starts.

mod acceptance;
mod blue_green;
mod canary;
mod current;
mod flagger;
mod quota;
mod wait;

pub(super) use acceptance::check_acceptance;
pub(super) use current::current_stage;

use self::wait::Wait;
use super::number::{self, LARGEST, count};
use super::rehearsal::load;
use super::size::Autoscaled;
use crate::api::traffic::{Release, Side, Stage};
use crate::api::{InvalidInput, Setting};
use crate::model::rollout::Rollout;
use crate::model::{Kind, Node, Object};
use crate::wording::counted;

pub(crate) fn plan<'a>(
    subject: Object<'a>,
    related: &'a [Object<'a>],
    settings: &[Setting],
) -> Result<Release, InvalidInput> {
    let what_if = number::setting(settings, "replicas", LARGEST)?;
    let mut draft = Draft { subject, related, replicas: 1, stages: Vec::new(), notes: Vec::new() };
    let strategy = if let Some(rollout) = Rollout::of(subject) {
        // An apply that leaves `replicas` out keeps the live number.
        let live = current::live_version(subject, related).map(|live| count(live.at("spec.replicas")));
        draft.choose_replicas(
            what_if.or(count(subject.at("spec.replicas"))?).or(live.transpose()?.flatten()),
            Kind::ROLLOUT.name,
            subject.name(),
        );
        match (rollout.canary(), rollout.blue_green()) {
            (Some(strategy), _) => canary::plan(strategy, super::argo_for(subject, settings)?, &mut draft)?,
            (None, Some(strategy)) => blue_green::plan(strategy, &mut draft)?,
            (None, None) => return Err(super::no_strategy(rollout)),
        }
    } else if subject.is(Kind::FLAGGER_CANARY) {
        flagger::plan(what_if, &mut draft)?
    } else {
        return Err(InvalidInput::at(
            subject.at("kind"),
            "only a Rollout or a Flagger Canary has a release to plan",
        ));
    };
    let mut release = draft.finish(strategy);
    release.notes.extend(quota::shortfalls(subject, related, &release));
    Ok(release)
}

/// A release while its stages are being added.
struct Draft<'a> {
    subject: Object<'a>,
    related: &'a [Object<'a>],
    replicas: u32,
    stages: Vec<Stage>,
    notes: Vec<String>,
}

/// One version's pods, and the percentage of traffic that they share.
#[derive(Clone, Copy)]
struct Serving(u32, f64);

impl Draft<'_> {
    /// Takes the `stated` number, or else the least that an autoscaler gives the workload.
    fn choose_replicas(&mut self, stated: Option<u32>, kind: &str, name: &str) {
        let autoscaled = Autoscaled::find(self.related, self.subject, kind, name);
        self.replicas = stated.or(autoscaled.map(|range| range.least)).unwrap_or(1);
        let planned = counted(self.replicas, "replica");
        match autoscaled {
            Some(Autoscaled { by, least, most }) => {
                self.note(format!("planned for {planned}; {by} keeps between {least} and {most}"));
            }
            None if stated.is_none() => {
                self.note(format!("planned for {planned}, as no manifest gives a number"))
            }
            None => {}
        }
    }

    /// Adds a stage that delivers what it asks, takes no time and has no more pods than it ends with.
    fn stage(&mut self, action: impl Into<String>, stable: Serving, canary: Serving) -> &mut Stage {
        let side = |Serving(pods, percent)| Side { pods, load: load(percent, pods, self.replicas) };
        let stage = Stage {
            path: String::new(),
            action: action.into(),
            asked_percent: canary.1,
            delivered_percent: canary.1,
            stable: side(stable),
            canary: side(canary),
            peak_pods: stable.0.saturating_add(canary.0),
            least_seconds: 0,
            open_ended: false,
            on_abort: String::new(),
        };
        self.stages.push_mut(stage)
    }

    fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// `minReadySeconds`, which passes each time that new pods are needed.
    fn start_up(&self) -> Result<Wait, InvalidInput> {
        Ok(Wait::seconds(count(self.subject.at("spec.minReadySeconds"))?.unwrap_or(0).into()))
    }

    fn finish(mut self, strategy: String) -> Release {
        self.notes.sort_unstable();
        self.notes.dedup();
        Release {
            object: self.subject.id(),
            strategy,
            replicas: self.replicas,
            peak_pods: self.stages.iter().map(|stage| stage.peak_pods).max().unwrap_or(self.replicas),
            least_seconds: self.stages.iter().fold(0, |sum, stage| sum.saturating_add(stage.least_seconds)),
            open_ended: self.stages.iter().any(|stage| stage.open_ended),
            stages: self.stages,
            notes: self.notes,
        }
    }
}

impl Stage {
    fn asked_by(&mut self, field: Node) -> &mut Self {
        self.path = field.present().map(Node::pointer).unwrap_or_default();
        self
    }

    fn waits(&mut self, wait: Wait) -> &mut Self {
        self.least_seconds = self.least_seconds.saturating_add(wait.seconds);
        self.open_ended |= wait.open_ended;
        self
    }

    fn peaks_at(&mut self, pods: u32) -> &mut Self {
        self.peak_pods = self.peak_pods.max(pods);
        self
    }

    fn if_aborted(&mut self, effect: impl Into<String>) -> &mut Self {
        self.on_abort = effect.into();
        self
    }
}
