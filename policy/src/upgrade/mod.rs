//! What another release of Argo Rollouts does to one object.
//!
//! The rules know what each release does. So they run for both, and the difference is the answer.

mod compare;
mod differences;
mod journey;

use crate::api::InvalidInput;
use crate::api::upgrade::{DatedFinding, Impact};
use crate::api::validate::{Finding, Request, Severity};
use crate::excerpt::Excerpts;
use crate::model::Given;
use crate::releases::ArgoVersion;
use crate::rules::{Context, is_rejection};
use crate::settings::Accepted;
use crate::validate;
use journey::{Journey, Stop};

/// A note in `check`, where the controller's flags may be set for it. Here it worked without them.
const BREAKS_A_DEFAULT: &str = "traefik/api-group";

/// What a move to `version` does to the request's subject.
pub fn judge(request: &Request, version: &str) -> Result<Impact, InvalidInput> {
    let whole = Excerpts::default();
    let (documents, mut settings) = validate::read(request, &whole)?;
    let ends = settings.argo.filter(|_| settings.knows_argo).zip(ArgoVersion::parse(version)?);
    let (current, target) = ends.ok_or_else(|| {
        InvalidInput::new("an upgrade needs two releases of Argo Rollouts: the one in use, and the next")
    })?;
    let journey = Journey::new(current, target);
    let mut findings_in = |release| {
        settings.argo = Some(release);
        settings.accepted = if release < journey.start { Accepted::Never } else { Accepted::IfLive };
        Context::new(&documents, None, &settings).run()
    };
    let (before, after) = (findings_in(journey.start), findings_in(journey.end));
    let compare::Sorted { brought, fixed, remaining } = compare::sort(&before, &after);

    // Few objects differ, and only those are judged for the releases on the way.
    let stops = journey.stops.iter().filter(|_| !brought.is_empty() || !fixed.is_empty());
    let on_the_way: Vec<_> = stops.map(|stop| (stop, findings_in(stop.reached))).collect();
    let changes: Vec<_> =
        on_the_way.iter().map(|(stop, found)| (*stop, compare::sort(&before, found))).collect();
    let brought = brought.into_iter().filter_map(|finding| {
        let stop = lasting_from(&changes, |sorted| compare::is_among(finding, &sorted.brought))?;
        let mut finding =
            Finding { message: format!("{}; this applies {stop}", finding.message), ..finding.clone() };
        if finding.rule == BREAKS_A_DEFAULT {
            finding.severity = Severity::Warning;
        }
        Some(dated(finding, stop))
    });
    let fixed = fixed.into_iter().filter_map(|finding| {
        let stop = lasting_from(&changes, |sorted| compare::is_among(finding, &sorted.fixed))?;
        Some(dated(finding.clone(), stop))
    });
    Ok(Impact {
        current: current.in_full(),
        brought: brought.collect(),
        fixed: fixed.collect(),
        remaining: remaining.into_iter().cloned().collect(),
        differences: differences::of(&Given::new(&documents), &journey),
    })
}

/// The stop from which on something holds to the end of the journey.
fn lasting_from<'j, T>(stops: &[(&'j Stop, T)], holds: impl Fn(&T) -> bool) -> Option<&'j Stop> {
    let lasting = stops.iter().rev().take_while(|(_, there)| holds(there));
    lasting.last().or(stops.last()).map(|(stop, _)| *stop)
}

fn dated(finding: Finding, stop: &Stop) -> DatedFinding {
    DatedFinding { rejects: is_rejection(&finding), since: stop.border.to_string(), finding }
}
