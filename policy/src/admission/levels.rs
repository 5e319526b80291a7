//! The setting `severity`.

use super::faults::Fault;
use crate::api::validate::{Finding, Severity};
use crate::api::{InvalidInput, Setting};
use crate::settings::value_of;

/// Rules or families, each with its severity, or with none if it is off.
pub(super) struct Levels<'a>(Vec<(&'a str, Option<Severity>)>);

impl<'a> Levels<'a> {
    pub fn of(settings: &'a [Setting]) -> Result<Self, InvalidInput> {
        let level = |pair: &'a str| match pair.rsplit_once('=') {
            Some((rules, "error")) => Ok((rules, Some(Severity::Error))),
            Some((rules, "warning")) => Ok((rules, Some(Severity::Warning))),
            Some((rules, "note")) => Ok((rules, Some(Severity::Note))),
            Some((rules, "off")) => Ok((rules, None)),
            _ => {
                Err(InvalidInput::new(format!("`{pair}` is not a severity: give one like `istio/*=warning`")))
            }
        };
        let pairs = value_of(settings, "severity").into_iter().flat_map(|pairs| pairs.split(','));
        pairs.map(str::trim).map(level).collect::<Result<_, _>>().map(Self)
    }

    /// The rules that are given a level by their exact id.
    pub fn rules_named(&self) -> impl Iterator<Item = &'a str> {
        let with_level = self.0.iter().filter(|(_, level)| level.is_some()).map(|(rules, _)| *rules);
        with_level.filter(|rules| rules.contains('/') && !rules.ends_with('*'))
    }

    /// `None` if the rule is off. `unlisted` has the severity of each fault that the finding sums up.
    pub fn apply(&self, finding: Finding, unlisted: &[Severity]) -> Option<Fault> {
        let names = |rules: &str| {
            rules.strip_suffix('*').map_or(rules == finding.rule, |family| finding.rule.starts_with(family))
        };
        let (severity, count) = match self.0.iter().rfind(|(rules, _)| names(rules)) {
            Some((_, level)) => ((*level)?, unlisted.len()),
            None => (finding.severity, unlisted.iter().filter(|each| **each == finding.severity).count()),
        };
        Some(Fault { finding: Finding { severity, ..finding }, unlisted: (count > 0).then_some(count) })
    }
}
