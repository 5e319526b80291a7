//! The checks and waits that a change takes away or weakens.

mod analysis;
mod flagger;
mod rollout;
mod threshold;

pub(super) use analysis::runs;

use crate::api::change::Safeguard;
use crate::model::duration::in_words;
use crate::model::running::template_of;
use crate::model::{Given, Kind, Node};

/// Both sides have the release as their subject.
pub(super) fn lost<'a>(before: &Given<'a>, after: &Given<'a>) -> Vec<Safeguard> {
    let mut lost = Losses(Vec::new());
    if after.subject().is(Kind::ROLLOUT) {
        analysis::compare(before, after, &mut lost);
        rollout::compare(before.subject(), after.subject(), &mut lost);
    } else {
        flagger::compare(before, after, &mut lost);
    }
    if let Some((old, new)) = template_of(before.subject(), before).zip(template_of(after.subject(), after)) {
        readiness_probes(old, new, &mut lost);
    }
    lost.0
}

struct Losses(Vec<Safeguard>);

impl Losses {
    fn add(&mut self, at: Node, description: String) {
        let safeguard = Safeguard { object: at.object().id(), path: at.pointer(), description };
        if !self.0.contains(&safeguard) {
            self.0.push(safeguard);
        }
    }

    /// Adds a wait, in seconds, if it gets shorter.
    fn if_shorter(&mut self, at: Node, what: &str, old: i64, new: i64) {
        if new < old {
            let [old, new] = [old, new].map(|seconds| in_words(seconds.max(0).unsigned_abs()));
            self.add(at, format!("{what} falls from {old} to {new}"));
        }
    }
}

fn readiness_probes<'a>(old: Node<'a>, new: Node<'a>, lost: &mut Losses) {
    for container in old.at("spec.containers").items() {
        let (name, probe) = (container.get("name"), container.get("readinessProbe"));
        let mut later =
            new.at("spec.containers").items().filter(|later| later.get("name").str() == name.str());
        if probe.exists() && later.any(|later| !later.get("readinessProbe").exists()) {
            lost.add(probe, format!("container `{name}` loses its readiness probe"));
        }
    }
}
