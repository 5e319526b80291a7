//! The policies in use and their settings.

use std::sync::Arc;

use anyhow::{Context, Result};
use rollguard::validate::Request;
use rollguard::{Policy, Setting};

use super::{Diagnostic, Entry};
use crate::input::{Manifest, blame};

#[derive(Clone)]
pub struct Checker {
    policy: Policy,
    settings: Arc<[Setting]>,
}

impl Checker {
    pub fn new(policy: Policy, settings: Vec<Setting>) -> Result<Self> {
        // A bad setting is reported here, once, and not against every object.
        policy.references("{}", &settings)?;
        Ok(Self { policy, settings: settings.into() })
    }

    /// A checker that shares no sandbox with this one.
    pub fn isolated(&self) -> Self {
        Self { policy: self.policy.isolated(), ..self.clone() }
    }

    /// The namespace of objects that name none.
    pub fn default_namespace(&self) -> Option<&str> {
        self.settings.iter().find(|setting| setting.name == "namespace").map(|setting| setting.value.as_str())
    }

    /// Asks what an object needs.
    pub fn entry(&self, manifest: Arc<Manifest>) -> Result<Entry> {
        match self.policy.references(&manifest.json, &self.settings) {
            Ok(references) => Ok(Entry { manifest, references }),
            Err(error) => Err(blame(error, &manifest, &[])),
        }
    }

    /// Judges one object. `previous` is its live version.
    pub fn check(
        &self,
        subject: &Arc<Manifest>,
        previous: Option<&Manifest>,
        related: &[Arc<Manifest>],
    ) -> Result<Vec<Diagnostic>> {
        let file = subject.file().filter(|file| !file.path.as_os_str().is_empty());
        let source_path =
            file.map(|file| Setting::new("source-path", file.path.to_string_lossy().replace('\\', "/")));
        let request = Request {
            subject: subject.json.clone(),
            previous: previous.map(|previous| previous.json.clone()),
            related: related.iter().map(|manifest| manifest.json.clone()).collect(),
            settings: self.settings.iter().cloned().chain(source_path).collect(),
        };
        let findings = self.policy.check(&request).map_err(|error| blame(error, subject, related))?;
        let diagnostics = findings.into_iter().map(|finding| Diagnostic::new(finding, subject, related));
        diagnostics
            .collect::<Option<_>>()
            .with_context(|| format!("{subject}: a finding names an object that was not given"))
    }
}
