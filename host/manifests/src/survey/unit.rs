//! Objects that are applied together, and how to get them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::anyhow;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Reader;
use crate::deploy::{self, Part};
use crate::json::{self, entries};
use crate::render::{Job, ORIGIN, Program, helm, kustomize};
use crate::skip::{Obstacle, Skip};
use crate::target::{Rename, Target};
use crate::{Input, Manifest, SourceFile, documents, trace};

/// A file, a chart or kustomization that was found, or all that one deployer applies.
#[derive(Default)]
pub struct Unit {
    /// Where it was found. Empty if a deployer led to it.
    pub path: PathBuf,
    /// As [`Manifest::home`] gives it.
    pub name: String,
    /// `None` for a file.
    pub target: Option<Arc<Target>>,
    pub parts: Vec<Part>,
    pub common_metadata: Value,
    /// What it uses beside its parts.
    pub claims: Vec<PathBuf>,
    /// What is known to be missing before it is rendered.
    pub skipped: Vec<Skip>,
    pub output: Option<Arc<Input>>,
    /// The units of the deployers in its output.
    pub children: Vec<usize>,
    /// How many deployers lead to it.
    pub depth: usize,
}

impl Unit {
    pub fn deployer(&self) -> Option<&Arc<Manifest>> {
        self.target.as_ref()?.by.as_ref()
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Arc<Job>> {
        self.parts.iter().filter_map(|part| if let Part::Job(job) = part { Some(job) } else { None })
    }

    /// The files and folders that it uses.
    pub fn claimed(&self) -> impl Iterator<Item = &Path> {
        let of_parts = self.parts.iter().flat_map(|part| match part {
            Part::File(path) => std::slice::from_ref(path),
            Part::Job(job) => &job.ledger.claims,
            Part::Objects(_) => &[],
        });
        of_parts.chain(&self.claims).map(PathBuf::as_path)
    }

    /// Equal for units that give the same objects, wherever their repository is.
    pub fn digest(&self, reader: &Reader) -> [u8; 32] {
        let namespace = self.target.as_ref().map(|target| &target.namespace);
        let mut hash = Sha256::new_with_prefix(format!("{namespace:?}{}", self.common_metadata));
        let add = |hash: &mut Sha256, read: &Input| {
            read.manifests.iter().for_each(|object| hash.update(&object.json));
            read.errors.iter().for_each(|error| hash.update(error.to_string()));
        };
        self.output.iter().filter(|_| self.target.is_none()).for_each(|read| add(&mut hash, read));
        for part in &self.parts {
            match part {
                Part::File(path) => add(&mut hash, &reader.file(path)),
                Part::Job(job) => hash.update(job.digest()),
                Part::Objects(objects) => objects.iter().for_each(|object| hash.update(&object.json)),
            }
        }
        hash.finalize().into()
    }

    pub fn render(&self, reader: &Reader) -> Input {
        let mut output = Input { skipped: self.skipped.clone(), ..Input::default() };
        let Some(target) = &self.target else { return output };
        let edit = |object: &mut Value| self.finish(object);
        for part in &self.parts {
            let (mut given, mut renames) = (Input::default(), Arc::<[Rename]>::default());
            let mut needs_edit = self.common_metadata.is_object();
            match part {
                Part::File(path) => given.add(&reader.file(path)),
                Part::Objects(objects) => given.manifests.clone_from(objects),
                Part::Job(job) => {
                    given = self.run(job, reader).unwrap_or_else(|obstacle| self.failed(job, obstacle));
                    if let Program::Kustomize(build) = &job.program {
                        (renames, needs_edit) = (trace::renames(build, &given.manifests).into(), true);
                    }
                }
            }
            let place = |object: &mut Arc<Manifest>| {
                *object = target.place(object, &renames, needs_edit.then_some(&edit))
            };
            given.manifests.iter_mut().for_each(place);
            output.add(&given);
        }
        output
    }

    fn run(&self, job: &Arc<Job>, reader: &Reader) -> Result<Input, Obstacle> {
        let rendered = reader.renderer.render(job)?;
        let [program, verb] = job.program.command();
        let mut file = SourceFile::new(&format!("{} ({program} {verb})", job.name), rendered.text);
        let marker = match job.program {
            Program::Helm(_) => Some(job.folder.join("Chart.yaml")),
            Program::Kustomize(_) => kustomize::file_in(&job.folder),
        };
        file.path = reader.repository.name(&marker.unwrap_or_else(|| job.folder.clone())).into();
        file.job = Some(job.clone());
        let mut output = documents::read(file, false);
        output.skipped.extend(job.ledger.gaps.iter().cloned().chain(rendered.gaps));
        let is_off = self.deployer().is_none() && !output.manifests.iter().any(|object| object.is_release());
        if let Some(kind) = is_off.then(|| helm::kind_of_release(job)).flatten() {
            output.skipped.push(Skip::new(
                &job.name,
                format!("its {kind} is off with these values"),
                helm::GIVE_VALUES,
            ));
        }
        Ok(output)
    }

    /// A failure ends the run with an error only if the deployer would fail too, and it may hide a release.
    fn failed(&self, job: &Job, mut obstacle: Obstacle) -> Input {
        let is_syntax = job.ledger.yaml.iter().any(|file| file.problem().is_some())
            || obstacle.reason.contains("parse error at");
        let lacks_values = self.deployer().is_none() && matches!(job.program, Program::Helm(_)) && !is_syntax;
        if obstacle.is_broken && lacks_values {
            obstacle = Obstacle::out_of_reach(obstacle.reason, helm::GIVE_VALUES);
        }
        let reason = match self.deployer() {
            Some(deployer) => format!("{deployer}: {}", obstacle.reason),
            None => obstacle.reason.clone(),
        };
        if obstacle.is_broken && (job.may_give_release() || job.may_give_deployer()) {
            return Input::failed(anyhow!("{}: {reason}", job.name));
        }
        let own = Skip::new(&job.name, reason, obstacle.help);
        Input {
            skipped: job.ledger.gaps.iter().cloned().chain([own]).collect(),
            has_unrendered: true,
            ..Input::default()
        }
    }

    /// Takes off what tracing put on an object, and puts on what Flux gives them all.
    fn finish(&self, object: &mut Value) {
        let Some(metadata) = object["metadata"].as_object_mut() else { return };
        let annotations = metadata.get_mut("annotations").and_then(Value::as_object_mut);
        if annotations
            .is_some_and(|annotations| annotations.remove(ORIGIN).is_some() && annotations.is_empty())
        {
            metadata.remove("annotations");
        }
        for (section, added) in entries(&self.common_metadata) {
            json::merge(metadata.entry(section).or_insert(Value::Null), added);
        }
    }

    /// The deployers in its output. Those on standard input are in no repository.
    pub fn deployers(&self) -> impl Iterator<Item = &Arc<Manifest>> {
        let output = self.output.iter().filter(|_| !self.path.ends_with("-"));
        output.flat_map(|output| &output.manifests).filter(|object| deploy::is_deployer(object))
    }
}
