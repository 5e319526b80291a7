//! A finding tied to the objects that it is about.

use std::sync::Arc;

use rollguard_manifests::{Manifest, Position};
use rollguard_runtime::validate::{Edit, Finding, Location, Severity};

/// One fault.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The id of the rule that found it.
    pub rule: String,
    /// Its severity under the config.
    pub severity: Severity,
    /// What is wrong and what will happen.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// Where the fault is.
    pub place: Place,
    /// Other places that explain it.
    pub related: Vec<Place>,
    pub(crate) fix: Vec<(Arc<Manifest>, Edit)>,
    /// What was being judged.
    pub(crate) subject: Arc<Manifest>,
    pub(crate) is_built_in: bool,
    /// The release of Argo Rollouts that brings it, in the report of an upgrade.
    pub(crate) since: Option<String>,
}

/// A field of an object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place {
    /// The object.
    pub manifest: Arc<Manifest>,
    /// A JSON Pointer. Its last part may be one that the object lacks.
    pub path: String,
    /// A few words to print beside the field; may be empty.
    pub label: String,
}

impl Diagnostic {
    /// `None` if the finding has a number that `object` does not know.
    pub(crate) fn new<'a>(
        finding: Finding,
        object: impl Fn(u32) -> Option<&'a Arc<Manifest>>,
    ) -> Option<Self> {
        let place = |at: Location| {
            Some(Place { manifest: object(at.object)?.clone(), path: at.path, label: at.label })
        };
        let edit = |edit: Edit| Some((object(edit.object)?.clone(), edit));
        Some(Self {
            rule: finding.rule,
            severity: finding.severity,
            message: finding.message,
            help: finding.help,
            place: place(finding.location)?,
            related: finding.related.into_iter().map(place).collect::<Option<_>>()?,
            fix: finding.fix.into_iter().map(edit).collect::<Option<_>>()?,
            subject: object(0)?.clone(),
            is_built_in: true,
            since: None,
        })
    }

    /// The reverse of [`new`](Self::new).
    pub(crate) fn into_finding(self, mut number: impl FnMut(&Arc<Manifest>) -> u32) -> Finding {
        let fix =
            self.fix.into_iter().map(|(manifest, edit)| Edit { object: number(&manifest), ..edit }).collect();
        let mut location =
            |Place { manifest, path, label }| Location { object: number(&manifest), path, label };
        Finding {
            rule: self.rule,
            severity: self.severity,
            message: self.message,
            help: self.help,
            location: location(self.place),
            related: self.related.into_iter().map(location).collect(),
            fix,
        }
    }
}

impl Place {
    /// Where the field is written. `None` for an object that came from no file.
    pub fn position(&self) -> Option<Position<'_>> {
        self.manifest.locate(&self.path)
    }
}
