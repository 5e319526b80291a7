//! One run of Helm or kustomize, ready to start.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::{Build, Stage, Variables};
use crate::repository::{File, Repository};
use crate::skip::{Obstacle, Skip};
use crate::trace::Site;

#[derive(Debug)]
pub struct Job {
    pub program: Program,
    pub arguments: Vec<String>,
    pub stage: Stage,
    /// Jobs whose output is staged first, each at its path.
    pub inner: Vec<(PathBuf, Job)>,
    /// What Flux fills in afterwards.
    pub variables: Option<Variables>,
    /// The chart or kustomization.
    pub folder: PathBuf,
    /// What to call the folder.
    pub name: String,
    /// Where a finding goes if nothing better is known.
    pub nearest: Option<Site>,
    pub ledger: Ledger,
}

#[derive(Debug)]
pub enum Program {
    /// With its values, the weakest first, each with the staged chart that it is for.
    Helm(Vec<(PathBuf, Site)>),
    Kustomize(Build),
}

/// What was learnt while a job was staged.
#[derive(Debug, Default)]
pub struct Ledger {
    /// The files and folders that it uses, which need not be read on their own.
    pub claims: Vec<PathBuf>,
    /// The inputs that must be valid YAML.
    pub yaml: Vec<Arc<File>>,
    /// What it does without.
    pub gaps: Vec<Skip>,
    /// The first reason why it cannot run.
    pub obstacle: Option<Obstacle>,
}

impl Ledger {
    pub fn stop(&mut self, obstacle: Obstacle) {
        self.obstacle.get_or_insert(obstacle);
    }

    /// Reads a file that the job cannot do without.
    pub fn read(&mut self, repository: &Repository, path: &Path) -> Option<Arc<File>> {
        self.claims.push(path.to_owned());
        repository.file(path).map_err(|reason| self.stop(Obstacle::broken(reason))).ok()
    }

    pub fn read_yaml(&mut self, repository: &Repository, path: &Path) -> Option<Arc<File>> {
        self.read(repository, path).inspect(|file| self.yaml.push(file.clone()))
    }

    /// Takes over what an inner job claims and lacks.
    pub fn include(&mut self, inner: &Self) {
        self.claims.extend_from_slice(&inner.claims);
        self.gaps.extend_from_slice(&inner.gaps);
    }
}

impl Program {
    pub fn command(&self) -> [&'static str; 2] {
        match self {
            Self::Helm(_) => ["helm", "template"],
            Self::Kustomize(_) => ["kustomize", "build"],
        }
    }
}

impl Job {
    /// Equal for jobs that give the same output, wherever their repository is.
    pub fn digest(&self) -> [u8; 32] {
        let mut hash = Sha256::new();
        hash.update(format!("{:?}{:?}", self.arguments, self.ledger.obstacle));
        self.stage.hash_into(&mut hash);
        self.inner.iter().for_each(|(_, job)| hash.update(job.digest()));
        self.variables.iter().for_each(|variables| variables.hash_into(&mut hash));
        hash.finalize().into()
    }

    pub fn has_file(&self, test: &dyn Fn(&File) -> bool) -> bool {
        self.stage.files().any(|(_, file)| test(file)) || self.inner.iter().any(|(_, job)| job.has_file(test))
    }

    pub fn may_give_release(&self) -> bool {
        self.has_file(&|file| file.names_kind("Rollout") || file.names_kind("Canary"))
    }

    pub fn may_give_deployer(&self) -> bool {
        self.has_file(&|file| file.names_kind("Application") || file.contains(".toolkit.fluxcd.io/v"))
    }
}
