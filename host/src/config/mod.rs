//! `rollguard.toml`.

mod overrides;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use rollguard::validate::Severity;
use serde::Deserialize;
use toml::Spanned;

use crate::input::{SourceFile, normalise, read_text};
pub use overrides::{Overrides, unknown_rule};

const FILE_NAME: &str = "rollguard.toml";
const FORMAT_VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    version: Option<Spanned<u32>>,
    pub argo_version: Option<String>,
    pub fail_on: Option<FailOn>,
    pub require_references: bool,
    policies: Vec<PathBuf>,
    severity: std::collections::BTreeMap<Spanned<String>, Level>,
    ignore: Vec<Spanned<Ignore>>,

    #[serde(skip)]
    source: SourceFile,
    /// What its paths are relative to.
    #[serde(skip)]
    folder: PathBuf,
}

/// The least severity that gives exit status 1.
#[derive(Clone, Copy, Default, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    #[default]
    Error,
    Warning,
    Note,
}

impl From<FailOn> for Severity {
    fn from(least: FailOn) -> Self {
        match least {
            FailOn::Error => Self::Error,
            FailOn::Warning => Self::Warning,
            FailOn::Note => Self::Note,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
    Note,
    Off,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Ignore {
    rules: Vec<Spanned<String>>,
    paths: Vec<Spanned<String>>,
    /// For whoever reads the file.
    #[serde(rename = "reason")]
    _reason: String,
}

impl Config {
    /// Reads `path`, or else the nearest `rollguard.toml` from the current folder up to the root
    /// of its repository.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let here = std::env::current_dir().unwrap_or_default();
        let Some(path) = path.map(Path::to_owned).or_else(|| nearest(&here)) else {
            return Ok(Self::default());
        };
        let name = path.strip_prefix(&here).unwrap_or(&path).display().to_string();
        let source = SourceFile::new(&name, read_text(&path)?.0);
        let config: Self = toml::from_str(&source.text).map_err(|error| {
            anyhow!("{}: {}", source.position(error.span().unwrap_or_default()), error.message())
        })?;
        let config = Self { source, folder: normalise(&here.join(path).join("..")), ..config };
        match &config.version {
            Some(version) if *version.get_ref() != FORMAT_VERSION => {
                Err(config
                    .error(version.span(), &format!("this rollguard reads only version {FORMAT_VERSION}")))
            }
            _ => Ok(config),
        }
    }

    pub fn policies(&self) -> impl Iterator<Item = PathBuf> {
        self.policies.iter().map(|path| self.folder.join(path))
    }

    fn error(&self, span: Range<usize>, message: &str) -> anyhow::Error {
        anyhow!("{}: {message}", self.source.position(span))
    }
}

fn nearest(from: &Path) -> Option<PathBuf> {
    for folder in from.ancestors() {
        let path = folder.join(FILE_NAME);
        if path.is_file() {
            return Some(path);
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    None
}
