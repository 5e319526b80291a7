//! Adds detail to a finding.

use serde_json::Value;

use super::Rule;
use crate::api::validate::{Edit, Finding, Location, Severity};
use crate::model::Node;

/// A finding that has been reported. Each method is optional.
pub(crate) struct Report<'f>(&'f mut Finding);

impl<'f> Report<'f> {
    pub(super) fn new(
        findings: &'f mut Vec<Finding>,
        rule: &Rule,
        at: Node,
        message: String,
        help: String,
    ) -> Self {
        Self(findings.push_mut(Finding {
            rule: rule.id.to_owned(),
            severity: rule.severity,
            message,
            help,
            location: location(at, String::new()),
            related: Vec::new(),
            fix: Vec::new(),
        }))
    }

    /// A few words to print under the field at fault.
    pub fn label(self, label: impl Into<String>) -> Self {
        self.0.location.label = label.into();
        self
    }

    /// Another place that explains the fault.
    pub fn related(self, at: Node, label: impl Into<String>) -> Self {
        self.0.related.push(location(at, label.into()));
        self
    }

    /// Lowers the severity below the rule's.
    pub fn severity(self, severity: Severity) -> Self {
        self.0.severity = self.0.severity.min(severity);
        self
    }

    /// Points at a JSON Pointer in the same object, for a place that no [`Node`] is at hand for.
    pub fn path(self, pointer: String) -> Self {
        self.0.location.path = pointer;
        self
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

    fn edit(self, field: Node, operation: &str, value: String) -> Self {
        self.0.fix.push(Edit {
            object: field.object().number(),
            operation: operation.to_owned(),
            path: field.pointer(),
            value,
        });
        self
    }
}

fn location(at: Node, label: String) -> Location {
    Location { object: at.object().number(), path: at.pointer(), label }
}
