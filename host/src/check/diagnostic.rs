//! A finding tied to the objects that it is about.

use std::sync::Arc;

use rollguard::validate::{Edit, Finding, Location, Severity};

use crate::input::{Manifest, Position};

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub rule: String,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    pub place: Place,
    pub related: Vec<Place>,
    pub fix: Vec<(Arc<Manifest>, Edit)>,
}

/// A field of an object.
#[derive(Clone, Debug)]
pub struct Place {
    pub manifest: Arc<Manifest>,
    pub path: String,
    pub label: String,
}

impl Diagnostic {
    /// `None` if the finding names an object that was not in the request.
    pub fn new(finding: Finding, subject: &Arc<Manifest>, related: &[Arc<Manifest>]) -> Option<Self> {
        let manifest =
            |number: u32| number.checked_sub(1).map_or(Some(subject), |n| related.get(n as usize)).cloned();
        let place =
            |Location { object, path, label }| Some(Place { manifest: manifest(object)?, path, label });
        Some(Self {
            rule: finding.rule,
            severity: finding.severity,
            message: finding.message,
            help: finding.help,
            place: place(finding.location)?,
            related: finding.related.into_iter().map(place).collect::<Option<_>>()?,
            fix: finding
                .fix
                .into_iter()
                .map(|edit| Some((manifest(edit.object)?, edit)))
                .collect::<Option<_>>()?,
        })
    }
}

impl Place {
    /// `None` for an object that came from no file.
    pub fn position(&self) -> Option<Position<'_>> {
        self.manifest.locate(&self.path)
    }
}
