//! For which Argo Rollouts and Flagger objects are judged: as a flag says, or else as the live state
//! does, or else the config.

mod find;

use anyhow::Result;
use rollguard_manifests::Manifests;
use rollguard_runtime::controllers::{ArgoRelease, Controller};
use rollguard_runtime::{ObjectId, Policy, Setting};
use serde::Serialize;

use crate::Live;
use crate::check::Checker;
use find::Found;

/// Each controller, as the policy names it, with the group and kind of its releases.
pub const ARGO_ROLLOUTS: (&str, (&str, &str)) = ("Argo Rollouts", ("argoproj.io", "Rollout"));
pub const FLAGGER: (&str, (&str, &str)) = ("Flagger", ("flagger.app", "Canary"));

/// A controller for which releases were judged.
#[derive(Clone)]
pub struct InUse {
    pub name: &'static str,
    /// The version that was used.
    pub version: Option<String>,
    pub source: Source,
    /// The Helm chart by which the user named that version.
    pub chart: Option<String>,
    /// What was found in the live state.
    pub object: Option<ObjectId>,
    pub installed_version: Option<String>,
    pub plugins: Option<Vec<String>>,
    /// Whether the account may not look everywhere.
    pub is_hidden: bool,
    pub caveat: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Flag,
    Cluster,
    Config,
    Default,
}

/// The version of Argo Rollouts that the user gave, if any.
#[derive(Clone, Copy)]
pub struct Stated<'a> {
    pub by_flag: Option<&'a str>,
    pub by_config: Option<&'a str>,
}

/// A checker that follows the controllers of the live state, and those controllers.
///
/// An object of `input` is about to replace its live version, so a plugin that it registers counts.
pub fn follow(
    policy: &Policy,
    checker: &Checker,
    stated: Stated,
    live: Option<&mut Live>,
    input: &Manifests,
) -> Result<(Checker, Vec<InUse>)> {
    let (settings, in_use) = settings(policy, stated, live, input)?;
    Ok((checker.with_settings(settings), in_use))
}

/// As [`follow`], for a caller with no checker: the settings that tell the policy of those controllers.
pub fn settings(
    policy: &Policy,
    stated: Stated,
    live: Option<&mut Live>,
    input: &Manifests,
) -> Result<(Vec<Setting>, Vec<InUse>)> {
    let Found { installed, is_hidden } = find::in_live_state(policy, live, input)?;
    let named = |(name, _): (&'static str, _)| {
        let found = Vec::from_iter(installed.controllers.iter().filter(|found| found.name == name).map(Some));
        let all = if found.is_empty() { vec![None] } else { found };
        all.into_iter().map(move |found| InUse::new(name, found, is_hidden))
    };
    let mut argo = Vec::from_iter(named(ARGO_ROLLOUTS));
    let is_found = argo.iter().any(|argo| argo.version.is_some());
    let (version, source) = match stated {
        Stated { by_flag: Some(version), .. } => (version, Source::Flag),
        _ if is_found => ("", Source::Cluster),
        Stated { by_config: Some(version), .. } => (version, Source::Config),
        _ => ("", Source::Default),
    };
    if source != Source::Cluster {
        let release = policy.argo_release(version)?;
        argo.iter_mut().for_each(|argo| argo.judge_as(release.clone(), source));
    }
    let in_use = argo.into_iter().chain(named(FLAGGER)).collect();
    let settings = installed.settings.iter().cloned().chain([Setting::new("argo-version", version)]);
    Ok((settings.collect(), in_use))
}

/// Those of `in_use` that carry out any of `releases`. Unless a cluster was asked, one that was not found
/// goes without saying.
pub fn worth_saying(mut in_use: Vec<InUse>, releases: &Manifests, live: Option<&Live>) -> Vec<InUse> {
    in_use.retain(|controller| {
        let (_, (_, kind)) = if controller.name == FLAGGER.0 { FLAGGER } else { ARGO_ROLLOUTS };
        let is_news =
            controller.object.is_some() || controller.caveat.is_some() || controller.chart.is_some();
        (is_news || matches!(live, Some(Live::Cluster(_))))
            && releases.iter().any(|release| release.id.kind == kind)
    });
    in_use
}

impl InUse {
    fn new(name: &'static str, found: Option<&Controller>, is_hidden: bool) -> Self {
        let version = found.and_then(|found| found.version.clone());
        Self {
            name,
            source: if version.is_some() { Source::Cluster } else { Source::Default },
            chart: None,
            object: found.map(|found| found.object.clone()),
            installed_version: version.clone(),
            plugins: found.and_then(|found| found.plugins.clone()),
            is_hidden,
            caveat: found.and_then(|found| found.caveat.clone()),
            version,
        }
    }

    fn judge_as(&mut self, release: Option<ArgoRelease>, source: Source) {
        let ArgoRelease { version, chart, caveat } =
            release.unwrap_or(ArgoRelease { version: "none".to_owned(), chart: None, caveat: None });
        (self.version, self.chart, self.caveat, self.source) = (Some(version), chart, caveat, source);
    }
}
