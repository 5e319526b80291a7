//! Conveniences on the generated types.

use crate::bindings::interfaces::progress::Observation;
use crate::bindings::interfaces::validate::Severity;
use crate::bindings::interfaces::{admission, drift, validate};
use crate::bindings::types::{ObjectId, Setting};

impl ObjectId {
    /// The API group; empty for the core group.
    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }
}

impl Setting {
    /// A setting with this name and value.
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

impl validate::Request {
    /// A request to judge `subject` alone, with the default settings.
    pub fn new(subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), previous: None, related: Vec::new(), settings: Vec::new() }
    }
}

/// From note, the least, to error.
impl Ord for Severity {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (*self as u8).cmp(&(*other as u8))
    }
}

impl PartialOrd for Severity {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl drift::Request {
    /// A request to compare a manifest with its live object, with the default settings.
    pub fn new(desired: impl Into<String>, live: Option<String>) -> Self {
        Self { desired: desired.into(), live, related: Vec::new(), settings: Vec::new() }
    }
}

impl Observation {
    /// An observation of a workload's status alone, at an RFC 3339 time.
    pub fn new(time: impl Into<String>, workload: impl Into<String>) -> Self {
        Self { time: time.into(), workload: workload.into(), related: Vec::new() }
    }
}

impl admission::Request {
    /// A request to create `object`, or to write it over `old_object`, judged alone with the default settings.
    pub fn new(object: impl Into<String>, old_object: Option<String>) -> Self {
        Self {
            operation: if old_object.is_some() { "UPDATE" } else { "CREATE" }.to_owned(),
            subresource: String::new(),
            object: Some(object.into()),
            old_object,
            others: Vec::new(),
            scenes: Vec::new(),
            opinions: Vec::new(),
            settings: Vec::new(),
        }
    }
}
