//! What a rule is.

use super::{Context, groups};
use crate::api::validate::{self, Severity};
use crate::model::{Kind, Object};

/// One kind of fault: how to find it, and the text that `rollguard explain` and the docs show.
pub(crate) struct Rule {
    /// `family/name`. Users store ids in their config, so one never changes.
    pub id: &'static str,
    /// The severity of its findings, unless one lowers its own.
    pub severity: Severity,
    /// What it finds, in one line with no full stop.
    pub summary: &'static str,
    /// What happens to a release that has this fault, in Markdown.
    pub why: &'static str,
    /// A few lines of YAML with the fault.
    pub bad: &'static str,
    /// The same lines without it.
    pub good: &'static str,
    /// The kinds that it judges; empty for every kind.
    pub subjects: &'static [Kind<'static>],
    pub check: for<'a> fn(Object<'a>, &mut Context<'a>),
}

impl Rule {
    pub fn describe(&self) -> validate::Rule {
        let (bad, good) = (self.bad.trim_matches('\n'), self.good.trim_matches('\n'));
        let opt_in = groups::of(self.id).map_or_else(String::new, |group| {
            format!(
                "\n\nThis rule is opt-in. Turn it on with `--enable {}`, or alone with `--enable {}`.",
                group.name, self.id
            )
        });
        validate::Rule {
            id: self.id.to_owned(),
            severity: self.severity,
            summary: self.summary.to_owned(),
            explanation: format!(
                "{}{opt_in}\n\nBad:\n\n```yaml\n{bad}\n```\n\nGood:\n\n```yaml\n{good}\n```",
                self.why
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::rules;

    #[test]
    fn every_rule_is_named_once_and_documented() {
        let mut ids = BTreeSet::new();
        for rule in rules::all() {
            let id = rule.id;
            assert!(ids.insert(id), "{id} is used twice");
            assert_eq!(id.split('/').count(), 2, "{id} is not family/name");
            assert!(id.chars().all(|c| c.is_ascii_lowercase() || "/-".contains(c)), "{id}");
            assert!(!rule.summary.is_empty() && !rule.summary.ends_with('.'), "{id}: summary");
            let ends_with_a_list = rule.why.lines().last().is_some_and(|line| line.starts_with("- "));
            assert!(rule.why.ends_with('.') || ends_with_a_list, "{id} does not say why it matters");
            assert!(!rule.bad.is_empty() && !rule.good.is_empty() && rule.bad != rule.good, "{id}: examples");
        }
    }
}
