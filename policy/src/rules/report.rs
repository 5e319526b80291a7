//! Collects findings, and adds detail to them.

use serde_json::Value;

use super::Rule;
use crate::api::validate::{Edit, Finding, Location, Severity};
use crate::model::Node;

/// A rule that finds more than this in one subject says how many more, so that an answer stays small.
const MOST_LISTED: usize = 100;

/// The findings about one subject.
#[derive(Default)]
pub(super) struct Findings {
    listed: Vec<Finding>,
    /// Where those of the rule that is running start.
    first_of_rule: usize,
    /// The severity of each that the rule has found past the limit.
    unlisted: Vec<Severity>,
    /// The same for each rule that has run, with the place in `listed` of the finding that sums them up.
    summed_up: Vec<(usize, Vec<Severity>)>,
}

impl Findings {
    #[inline(never)]
    pub fn add(&mut self, rule: &Rule, at: Node, message: String, help: String) -> Report<'_> {
        if self.listed.len() - self.first_of_rule == MOST_LISTED {
            return Report::Unlisted(self.unlisted.push_mut(rule.severity));
        }
        Report::Listed(self.listed.push_mut(finding(rule, location(at, String::new()), message, help)))
    }

    pub fn has_error_at(&self, field: Node) -> bool {
        let (object, pointer) = (field.object().number(), field.pointer());
        let mut errors =
            self.listed[..self.first_of_rule].iter().filter(|found| found.severity == Severity::Error);
        errors.any(|Finding { location, .. }| {
            let rest = location.path.strip_prefix(&pointer).filter(|_| location.object == object);
            rest.is_some_and(|rest| rest.is_empty() || rest.rfind('/') == Some(0))
        })
    }

    /// Call when `rule` has run.
    pub fn end_rule(&mut self, rule: &Rule) {
        if !self.unlisted.is_empty() {
            self.count_unlisted(rule);
        }
        self.first_of_rule = self.listed.len();
    }

    #[cold]
    fn count_unlisted(&mut self, rule: &Rule) {
        let message = format!(
            "this rule has {} more findings than the {MOST_LISTED} that are listed",
            self.unlisted.len()
        );
        let whole = Location { object: 0, path: String::new(), label: String::new() };
        let summary = finding(rule, whole, message, "fix those, and check again".to_owned());
        let severity = self.unlisted.iter().copied().max().unwrap_or(rule.severity);
        self.summed_up.push((self.listed.len(), std::mem::take(&mut self.unlisted)));
        self.listed.push(Finding { severity, ..summary });
    }

    /// Each finding, with the severities of the unlisted ones that it sums up.
    pub fn into_list(self) -> impl Iterator<Item = (Finding, Vec<Severity>)> {
        let mut summed_up = self.summed_up.into_iter().peekable();
        self.listed.into_iter().enumerate().map(move |(place, finding)| {
            (
                finding,
                summed_up.next_if(|(at, _)| *at == place).map(|(_, unlisted)| unlisted).unwrap_or_default(),
            )
        })
    }
}

/// A finding that has been reported. Each method is optional.
pub(crate) enum Report<'f> {
    Listed(&'f mut Finding),
    Unlisted(&'f mut Severity),
}

impl Report<'_> {
    /// A few words to print under the field at fault.
    pub fn label(self, label: impl Into<String>) -> Self {
        self.with(|finding| finding.location.label = label.into())
    }

    /// Another place that explains the fault.
    pub fn related(self, at: Node, label: impl Into<String>) -> Self {
        self.add_related(at, label.into())
    }

    /// Lowers the severity below the rule's.
    pub fn severity(mut self, lower: Severity) -> Self {
        let severity = match &mut self {
            Self::Listed(finding) => &mut finding.severity,
            Self::Unlisted(severity) => &mut **severity,
        };
        *severity = lower.min(*severity);
        self
    }

    /// Points at a JSON Pointer in the same object, for a place that no [`Node`] is at hand for.
    pub fn path(self, pointer: String) -> Self {
        self.with(|finding| finding.location.path = pointer)
    }

    /// The repair: give `field` this value. If the field is missing, its parent must be present.
    pub fn fix_by_setting(self, field: Node, value: impl Into<Value>) -> Self {
        let written = field.key().is_none_or(|key| field.parent().find(key).is_some());
        self.edit(field, if written { "replace" } else { "add" }, value.into().to_string())
    }

    /// The repair: give `field` this key.
    pub fn fix_by_renaming(self, field: Node, key: &str) -> Self {
        self.edit(field, "rename", Value::from(key).to_string())
    }

    /// The repair: delete `field`.
    pub fn fix_by_removing(self, field: Node) -> Self {
        self.edit(field, "remove", String::new())
    }

    #[inline(never)]
    fn add_related(self, at: Node, label: String) -> Self {
        self.with(|finding| finding.related.push(location(at, label)))
    }

    fn edit(self, field: Node, operation: &str, value: String) -> Self {
        let (object, operation) = (field.object().number(), operation.to_owned());
        self.with(|finding| finding.fix.push(Edit { object, operation, path: field.pointer(), value }))
    }

    fn with(mut self, change: impl FnOnce(&mut Finding)) -> Self {
        if let Self::Listed(finding) = &mut self {
            change(finding);
        }
        self
    }
}

fn finding(rule: &Rule, location: Location, message: String, help: String) -> Finding {
    let (severity, rule) = (rule.severity, rule.id.to_owned());
    Finding { rule, severity, message, help, location, related: Vec::new(), fix: Vec::new() }
}

fn location(at: Node, label: String) -> Location {
    Location { object: at.object().number(), path: at.pointer(), label }
}
