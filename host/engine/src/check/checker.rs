//! The policies in use, with their settings and the config.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use rollguard_manifests::{Input, Manifest};
use rollguard_plugin::Plugin;
use rollguard_runtime::validate::{Request, Rule};
use rollguard_runtime::{Limits, Policy, Setting};

use super::validator::{Judge, UserPolicy};
use super::{Diagnostic, Validator, provenance};
use crate::blame::blame;
use crate::config::{Config, Overrides};
use crate::resolver::Entry;

/// Checks objects together, as `rollguard check` does. It is cheap to clone, and threads may share it.
#[derive(Clone)]
pub struct Checker {
    built_in: Arc<dyn Validator>,
    user_policies: Vec<UserPolicy>,
    settings: Arc<[Setting]>,
    overrides: Arc<Overrides>,
    /// What was not read may hold the objects that the cluster lacks.
    pub(super) is_input_partial: bool,
}

impl Checker {
    /// Loads the built-in policy, and those that `config` names.
    ///
    /// # Errors
    ///
    /// If a policy cannot be loaded, or `config` has a bad value or names an unknown rule.
    pub fn new(config: &Config) -> Result<Self> {
        Self::on(Policy::new()?, config, Limits::default())
    }

    /// Uses a built-in policy that is loaded already. `limits` are for the others.
    #[doc(hidden)]
    pub fn on(built_in: impl Validator + 'static, config: &Config, limits: Limits) -> Result<Self> {
        let load = |path: PathBuf| {
            let plugin = Plugin::load(&path, limits).with_context(|| format!("policy {}", path.display()))?;
            Ok(UserPolicy { plugin, path: path.into() })
        };
        let user_policies = config.policies().map(load).collect::<Result<_>>()?;
        let mut settings = config.settings();
        // A bad setting is reported here, once, and not against every object.
        built_in.references("{}", &settings)?;

        let checker = Self {
            built_in: Arc::new(built_in),
            user_policies,
            settings: [].into(),
            overrides: Arc::default(),
            is_input_partial: false,
        };
        let ids = |rules: Vec<Rule>| rules.into_iter().map(|rule| rule.id).collect::<Vec<_>>();
        if !checker.user_policies.is_empty() {
            settings.push(Setting::new("other-rules", ids(rules_of(checker.judges().skip(1))?).join(",")));
        }
        let overrides = Arc::new(Overrides::new(config, || checker.rules().map(ids))?);
        // A config that gives an opt-in rule a severity asks for that rule.
        if config.rules_with_severity().next().is_some() {
            let own = ids(rules_of(checker.judges().take(1))?);
            let named = config.rules_with_severity().filter(|rule| own.contains(rule)).chain(&config.enable);
            settings.retain(|setting| setting.name != "enable");
            settings.push(Setting::new("enable", named.cloned().collect::<Vec<_>>().join(",")));
        }
        Ok(Self { settings: settings.into(), overrides, ..checker })
    }

    /// Every rule of every policy in use.
    ///
    /// # Errors
    ///
    /// If a policy fails.
    pub fn rules(&self) -> Result<Vec<Rule>> {
        rules_of(self.judges())
    }

    /// A checker that calls `built_in`, and shares no sandbox of another policy with this one.
    #[doc(hidden)]
    pub fn isolated(&self, built_in: Policy) -> Self {
        let isolate = |policy: &UserPolicy| UserPolicy { plugin: policy.plugin.isolated(), ..policy.clone() };
        Self {
            built_in: Arc::new(built_in),
            user_policies: self.user_policies.iter().map(isolate).collect(),
            settings: self.settings.clone(),
            overrides: self.overrides.clone(),
            is_input_partial: self.is_input_partial,
        }
    }

    /// A checker that knows whether all of `input` could be read.
    #[doc(hidden)]
    pub fn for_input(&self, input: &Input) -> Self {
        Self { is_input_partial: !input.errors.is_empty() || !input.skipped.is_empty(), ..self.clone() }
    }

    /// Each of `more` replaces its namesake. An empty one only removes it.
    pub(crate) fn with_settings(&self, more: impl IntoIterator<Item = Setting>) -> Self {
        let more = Vec::from_iter(more);
        let kept = self.settings.iter().filter(|own| more.iter().all(|new| new.name != own.name));
        let set = more.iter().filter(|setting| !setting.value.is_empty());
        Self { settings: kept.chain(set).cloned().collect(), ..self.clone() }
    }

    /// Asks what an object needs.
    #[doc(hidden)]
    pub fn entry(&self, manifest: Arc<Manifest>) -> Result<Entry> {
        let mut references = Vec::new();
        let with_renames =
            provenance::renames(&manifest).map(|renames| [&self.settings[..], &[renames]].concat());
        for judge in self.judges() {
            let answer =
                judge.validator.references(&manifest.json, with_renames.as_deref().unwrap_or(&self.settings));
            references.extend(answer.map_err(|error| judge.owning(blame(error, &manifest, &[])))?);
        }
        Ok(Entry::new(manifest, references))
    }

    /// The namespace of objects that name none.
    pub(crate) fn default_namespace(&self) -> Option<&str> {
        self.settings.iter().find(|setting| setting.name == "namespace").map(|setting| setting.value.as_str())
    }

    pub(crate) fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// A finding of another interface at its configured severity, unless it is switched off.
    pub(crate) fn configured(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        self.overrides.apply(diagnostic)
    }

    /// The settings of a call that applies the config's severities itself.
    pub(crate) fn settings_with_severities(&self) -> Vec<Setting> {
        self.settings.iter().cloned().chain(self.overrides.as_setting()).collect()
    }

    pub(crate) fn has_user_policies(&self) -> bool {
        !self.user_policies.is_empty()
    }

    /// What the policies that users brought find, before the config has a say.
    pub(crate) fn user_findings(
        &self,
        subject: &Arc<Manifest>,
        previous: Option<&Manifest>,
        related: &[Arc<Manifest>],
    ) -> Result<Vec<Diagnostic>> {
        self.ask(self.judges().skip(1), &self.request(subject, previous, related, None), subject, related)
    }

    /// Judges one object. `previous` is its live version.
    pub(crate) fn judge(
        &self,
        subject: &Arc<Manifest>,
        previous: Option<&Manifest>,
        related: &[Arc<Manifest>],
        absent: Option<&Setting>,
    ) -> Result<Vec<Diagnostic>> {
        let found =
            self.ask(self.judges(), &self.request(subject, previous, related, absent), subject, related)?;
        Ok(found.into_iter().filter_map(|diagnostic| self.overrides.apply(diagnostic)).collect())
    }

    pub(crate) fn request(
        &self,
        subject: &Manifest,
        previous: Option<&Manifest>,
        related: &[Arc<Manifest>],
        absent: Option<&Setting>,
    ) -> Request {
        Request {
            subject: subject.json.clone(),
            previous: previous.map(|previous| previous.json.clone()),
            related: related.iter().map(|manifest| manifest.json.clone()).collect(),
            settings: self
                .settings
                .iter()
                .chain(absent)
                .cloned()
                .chain(provenance::settings(subject, related))
                .collect(),
        }
    }

    fn ask<'a>(
        &self,
        judges: impl Iterator<Item = Judge<'a>>,
        request: &Request,
        subject: &Arc<Manifest>,
        related: &[Arc<Manifest>],
    ) -> Result<Vec<Diagnostic>> {
        let object = |number: u32| number.checked_sub(1).map_or(Some(subject), |n| related.get(n as usize));
        let mut diagnostics = Vec::new();
        for judge in judges {
            let findings = judge.validator.check(request);
            for finding in findings.map_err(|error| judge.owning(blame(error, subject, related)))? {
                let complaint = || format!("{} reported on an object that it was not given", judge.name());
                let found = Diagnostic::new(finding, object).with_context(complaint)?;
                diagnostics.push(Diagnostic { is_built_in: judge.path.is_none(), ..found });
            }
        }
        Ok(diagnostics)
    }

    /// The built-in policy comes first.
    fn judges(&self) -> impl Iterator<Item = Judge<'_>> {
        let built_in = Judge { validator: &*self.built_in, path: None };
        let others = self.user_policies.iter();
        let others = others.map(|policy| Judge { validator: &policy.plugin, path: Some(&policy.path) });
        std::iter::once(built_in).chain(others)
    }
}

fn rules_of<'a>(judges: impl Iterator<Item = Judge<'a>>) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    for judge in judges {
        rules.extend(judge.validator.rules().with_context(|| judge.name())?);
    }
    Ok(rules)
}
