//! From deployers to what they deploy, and on through apps of apps.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Survey, Unit};
use crate::Manifest;
use crate::deploy::{self, Part, Plan, Want};
use crate::skip::{Obstacle, Skip};
use crate::syntax::limits::{DEPLOYERS, NESTED_DEPLOYERS};
use crate::target::Target;

/// A deployer, and the unit whose output has it.
type Waiting = (usize, Arc<Manifest>);

/// Deployers with the same key deploy the same objects to the same place.
pub type Key = (String, [u8; 32]);

impl Survey {
    /// Follows the deployers in the output of `rendered`. Only what may give more deployers is rendered on the way.
    pub(super) fn follow(&mut self, mut rendered: Vec<usize>) {
        let mut waiting: Vec<Waiting> = Vec::new();
        while self.reader.repository.options.follows_deployers {
            rendered.extend(self.render_where(|unit| {
                unit.jobs().next().is_none() || unit.jobs().any(|job| job.may_give_deployer())
            }));
            let deployers = |number: &usize| {
                Vec::from_iter(self.units[*number].deployers().map(|deployer| (*number, deployer.clone())))
            };
            waiting.extend(rendered.iter().flat_map(deployers));
            self.uncatalogued.append(&mut rendered);
            if waiting.is_empty() {
                return;
            }
            for number in self.uncatalogued.drain(..) {
                self.units[number].output.iter().for_each(|output| self.catalog.add(&output.manifests));
            }

            // A deployer waits for as long as another may still bring what it wants.
            let wants: Vec<_> =
                waiting.par_iter().map(|(_, deployer)| deploy::wants(deployer, &self.catalog)).collect();
            let need = |wants: &Vec<Want>| wants.iter().map(|want| want.holds_values).max();
            let least = wants.iter().map(need).min().flatten();
            if least == Some(true) {
                let mentions = |file: &crate::repository::File| {
                    wants.iter().flatten().any(|want| want.holds_values && file.contains(&want.name))
                };
                rendered = self.render_where(|unit| unit.jobs().any(|job| job.has_file(&mentions)));
            }
            if rendered.is_empty() {
                let mut needs = wants.iter().map(need);
                let ready: Vec<_> = waiting.extract_if(.., |_| needs.next() == Some(least)).collect();
                let planned: Vec<_> = ready.par_iter().map(|waiting| self.unit_of(waiting)).collect();
                ready.iter().zip(planned).for_each(|((parent, _), (key, unit))| self.add(*parent, key, unit));
            }
        }
    }

    fn unit_of(&self, (parent, deployer): &Waiting) -> (Key, Unit) {
        let (repository, depth) = (&self.reader.repository, self.units[*parent].depth + 1);
        let mut plan = if depth > NESTED_DEPLOYERS || self.by_key.len() >= DEPLOYERS {
            let reason = format!("rollguard follows at most {DEPLOYERS} deployers, {NESTED_DEPLOYERS} deep");
            let skipped =
                vec![deploy::skip(deployer, Obstacle::out_of_reach(reason, "check fewer folders at once"))];
            Plan { skipped, ..Plan::default() }
        } else {
            deploy::plan(deployer, repository, &self.catalog)
        };
        // Whoever names some of its files, beside the deployer's own, asks about those.
        let is_narrowed = plan.parts.iter().any(|part| {
            matches!(part, Part::File(path) if self.named.contains(path) && *path != self.units[*parent].path)
        });
        let is_asked_for =
            |path: &Path| !is_narrowed || path.ancestors().any(|path| self.named.contains(path));
        plan.parts.retain(|part| match part {
            Part::File(path) => is_asked_for(path) && !repository.is_excluded(path),
            Part::Job(job) if repository.is_excluded(&job.folder) => {
                plan.skipped.push(Skip::excluded(job.name.clone()));
                false
            }
            _ => true,
        });
        let above = deployer.target();
        let cluster = plan.cluster.or(above.map(|target| target.cluster.clone())).unwrap_or_default();
        let name = format!(
            "{:?}",
            (&deployer.id.kind, &deployer.id.name, &cluster, repository.staged(deployer.start()))
        );
        let target = Target {
            by: Some(deployer.clone()),
            name: name.clone(),
            cluster,
            namespace: plan.namespace,
            scope: deployer
                .scope()
                .join(format!("{} {}", deployer.id.kind, deployer.id.name).replace(['/', '\\'], "-")),
            root: above
                .map(|target| target.root.as_path())
                .or(repository.root_of(deployer.scope()))
                .unwrap_or(&repository.here)
                .to_owned(),
            start: deployer.start().to_owned(),
        };
        let Plan { parts, common_metadata, claims, skipped, .. } = plan;
        let unit = Unit {
            name,
            target: Some(Arc::new(target)),
            parts,
            common_metadata,
            claims,
            skipped,
            depth,
            ..Unit::default()
        };
        ((format!("{}{}", unit.name, deployer.value()["spec"]), unit.digest(&self.reader)), unit)
    }

    fn add(&mut self, parent: usize, key: Key, mut unit: Unit) {
        let number = *self.by_key.entry(key).or_insert(self.units.len());
        if number == self.units.len() {
            // Namesakes in one file must not share a scope.
            unit.target
                .iter_mut()
                .filter_map(Arc::get_mut)
                .for_each(|target| target.scope.as_mut_os_string().push(format!(" {number}")));
            self.units.push(unit);
        }
        self.units[parent].children.push(number);
    }
}
