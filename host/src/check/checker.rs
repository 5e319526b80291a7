//! The policies in use, with their settings and the config.

use std::sync::Arc;

use anyhow::{Context, Result};
use rollguard::validate::{Request, Rule};
use rollguard::{Error, Setting};

use super::{Diagnostic, Entry, Judge};
use crate::config::{Config, Overrides};
use crate::input::{Manifest, blame};

#[derive(Clone)]
pub struct Checker {
    judges: Vec<Judge>,
    settings: Arc<[Setting]>,
    overrides: Arc<Overrides>,
}

impl Checker {
    /// The first of `judges` is the built-in policy.
    pub fn new(judges: Vec<Judge>, mut settings: Vec<Setting>, config: &Config) -> Result<Self> {
        // A bad setting is reported here, once, and not against every object.
        judges[0].references("{}", &settings)?;
        let ids = |judges| Ok(rules_of(judges)?.into_iter().map(|rule| rule.id).collect::<Vec<_>>());
        if judges.len() > 1 {
            settings.push(Setting::new("other-rules", ids(&judges[1..])?.join(",")));
        }
        let overrides = Arc::new(Overrides::new(config, || ids(&judges))?);
        Ok(Self { judges, settings: settings.into(), overrides })
    }

    /// A checker that shares no sandbox with this one.
    pub fn isolated(&self) -> Self {
        let judges = self.judges.iter().map(Judge::isolated).collect();
        Self { judges, settings: self.settings.clone(), overrides: self.overrides.clone() }
    }

    /// The namespace of objects that name none.
    pub fn default_namespace(&self) -> Option<&str> {
        self.settings.iter().find(|setting| setting.name == "namespace").map(|setting| setting.value.as_str())
    }

    pub fn rules(&self) -> Result<Vec<Rule>> {
        rules_of(&self.judges)
    }

    /// Asks what an object needs.
    pub fn entry(&self, manifest: Arc<Manifest>) -> Result<Entry> {
        let mut references = Vec::new();
        for judge in &self.judges {
            let answer = judge.references(&manifest.json, &self.settings);
            references.extend(answer.map_err(|error| failure(judge, error, &manifest, &[]))?);
        }
        Ok(Entry { manifest, references })
    }

    /// Judges one object. `previous` is its live version.
    pub fn check(
        &self,
        subject: &Arc<Manifest>,
        previous: Option<&Manifest>,
        related: &[Arc<Manifest>],
    ) -> Result<Vec<Diagnostic>> {
        let path = subject.file().map(|file| file.path.to_string_lossy()).filter(|path| !path.is_empty());
        let source_path = path.map(|path| Setting::new("source-path", path.replace('\\', "/")));
        let request = Request {
            subject: subject.json.clone(),
            previous: previous.map(|previous| previous.json.clone()),
            related: related.iter().map(|manifest| manifest.json.clone()).collect(),
            settings: self.settings.iter().cloned().chain(source_path).collect(),
        };
        let mut diagnostics = Vec::new();
        for judge in &self.judges {
            for finding in judge.check(&request).map_err(|error| failure(judge, error, subject, related))? {
                let diagnostic = Diagnostic::new(finding, subject, related)
                    .with_context(|| format!("{judge} reported on an object that it was not given"))?;
                diagnostics.extend(self.overrides.apply(diagnostic));
            }
        }
        Ok(diagnostics)
    }
}

fn rules_of(judges: &[Judge]) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    for judge in judges {
        rules.extend(judge.rules().with_context(|| judge.to_string())?);
    }
    Ok(rules)
}

fn failure(judge: &Judge, error: Error, subject: &Manifest, related: &[Arc<Manifest>]) -> anyhow::Error {
    let blamed = blame(error, subject, related);
    match judge {
        Judge::BuiltIn(_) => blamed,
        Judge::Plugin(..) => blamed.context(judge.to_string()),
    }
}
