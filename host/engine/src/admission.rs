//! Gathers what the policy needs to decide on a write, and ties its answer back to the objects.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use rollguard_manifests::{Manifest, Manifests, ObjectRef};
use rollguard_runtime::admission::{self, Opinion, Request};
use rollguard_runtime::validate::Finding;
use rollguard_runtime::{ObjectId, Policy, Setting};

use crate::Live;
use crate::blame::blame;
use crate::check::{Checker, Diagnostic};
use crate::resolver::Scene;

/// One write to a cluster.
pub struct Write {
    /// Such as `UPDATE`.
    pub operation: String,
    /// Such as `status`, or empty.
    pub subresource: String,
    pub new: Arc<Manifest>,
    pub old: Option<Arc<Manifest>>,
}

/// The policy's decision.
#[derive(Default)]
pub struct Decision {
    /// The reasons to refuse, as lines for the caller.
    pub denials: Vec<String>,
    pub warnings: Vec<String>,
    /// Those that deny come first, then the rest with the most severe first.
    pub diagnostics: Vec<Diagnostic>,
    /// How many of `diagnostics` deny.
    pub denying: usize,
}

/// The judging of one request, in sandboxes that no other request will see.
pub struct Admission {
    policy: Policy,
    pub checker: Checker,
    settings: Vec<Setting>,
}

impl Admission {
    /// `enforce` is the policy's setting of that name.
    pub fn new(policy: &Policy, checker: &Checker, enforce: &str) -> Self {
        let mut settings = checker.settings_with_severities();
        settings.push(Setting::new("enforce", enforce));
        let policy = policy.isolated();
        Self { checker: checker.isolated(policy.clone()), policy, settings }
    }

    /// `scenes` is empty if no other object was looked for.
    pub fn review(&self, write: &Write, scenes: &[Scene]) -> Result<Decision> {
        let Write { new, old, .. } = write;
        let mut table = Table::starting_with([new, old.as_ref().unwrap_or(new)]);
        let mut numbered = |scene: &Scene| admission::Scene {
            subject: table.number(&scene.subject),
            before: table.numbers(&scene.before),
            after: table.numbers(&scene.after),
        };
        let request = Request {
            operation: write.operation.clone(),
            subresource: write.subresource.clone(),
            object: Some(new.json.clone()),
            old_object: old.as_ref().map(|old| old.json.clone()),
            scenes: scenes.iter().map(&mut numbered).collect(),
            opinions: self.opinions(write, scenes, &mut table)?,
            others: table.objects[2..].iter().map(|manifest| manifest.json.clone()).collect(),
            settings: self.settings.clone(),
        };
        let verdict = self.policy.review(&request).map_err(|error| blame(error, new, &table.objects))?;
        table.decision(verdict)
    }

    /// Judges objects together, as `rollguard check` does.
    pub fn review_together(&self, objects: &Manifests, mut live: Option<Live>) -> Result<Decision> {
        let report = self.checker.check_over(objects, live.as_mut(), &|| ())?;
        if let Some(error) = report.errors.into_iter().next() {
            return Err(error);
        }
        let mut table = Table::default();
        let findings = table.findings(report.diagnostics);
        let id = |ObjectRef { api_version, kind, namespace, name }| ObjectId {
            api_version,
            kind,
            namespace,
            name,
        };
        let ids: Vec<_> = table.objects.iter().map(|manifest| id(manifest.id.clone())).collect();
        table.decision(self.policy.decide(&ids, &findings, &self.settings)?)
    }

    /// What users' policies find in each arrangement that the built-in one may look at.
    fn opinions(
        &self,
        Write { new, old, .. }: &Write,
        scenes: &[Scene],
        table: &mut Table,
    ) -> Result<Vec<Opinion>> {
        if !self.checker.has_user_policies() {
            return Ok(Vec::new());
        }
        let mut arrangements = vec![(new, [].as_slice())];
        arrangements.extend(old.iter().map(|old| (old, [].as_slice())));
        for Scene { subject, before, after } in scenes {
            let earlier = if Arc::ptr_eq(subject, new) { old.as_ref() } else { Some(subject) };
            arrangements.push((subject, after));
            arrangements.extend(earlier.map(|earlier| (earlier, before.as_slice())));
        }
        let opinion = |(subject, related): (&Arc<Manifest>, &[Arc<Manifest>])| {
            let previous = old.as_deref().filter(|_| Arc::ptr_eq(subject, new));
            let findings = table.findings(self.checker.user_findings(subject, previous, related)?);
            Ok(Opinion { subject: table.number(subject), related: table.numbers(related), findings })
        };
        arrangements.into_iter().map(opinion).collect()
    }
}

/// The objects of one call, which cross once each and are then named by number.
#[derive(Default)]
struct Table {
    objects: Manifests,
    numbers: HashMap<*const Manifest, u32>,
}

impl Table {
    fn starting_with(first: [&Arc<Manifest>; 2]) -> Self {
        let numbers = HashMap::from([(Arc::as_ptr(first[1]), 1), (Arc::as_ptr(first[0]), 0)]);
        Self { objects: first.map(Arc::clone).into(), numbers }
    }

    fn number(&mut self, manifest: &Arc<Manifest>) -> u32 {
        *self.numbers.entry(Arc::as_ptr(manifest)).or_insert_with(|| {
            self.objects.push(manifest.clone());
            self.objects.len() as u32 - 1
        })
    }

    fn numbers(&mut self, manifests: &[Arc<Manifest>]) -> Vec<u32> {
        manifests.iter().map(|manifest| self.number(manifest)).collect()
    }

    fn findings(&mut self, diagnostics: Vec<Diagnostic>) -> Vec<Finding> {
        diagnostics.into_iter().map(|found| found.into_finding(|manifest| self.number(manifest))).collect()
    }

    fn decision(&self, verdict: admission::Verdict) -> Result<Decision> {
        let admission::Verdict { denials, warnings, denying, others, .. } = verdict;
        let count = denying.len();
        let tie = |finding| Diagnostic::new(finding, |number| self.objects.get(number as usize));
        let diagnostics = denying.into_iter().chain(others).map(tie).collect::<Option<_>>();
        let diagnostics = diagnostics.context("the policy reported on an object that it was not given")?;
        Ok(Decision { denials, warnings, diagnostics, denying: count })
    }
}
