//! `rollguard.toml`.

mod overrides;
mod reading;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use rollguard_manifests::{SourceFile, normalise, read_text};
use rollguard_runtime::Setting;
use rollguard_runtime::validate::Severity;
use serde::Deserialize;
use toml::Spanned;

pub use overrides::unknown_rule;
pub(crate) use overrides::{MISSING_OBJECT_RULE, Overrides};
pub use reading::ReadingFlags;

const FILE_NAME: &str = "rollguard.toml";
const FORMAT_VERSION: u32 = 1;

/// What `rollguard.toml` and the flags of `check` say. The default is that of a run with neither.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    version: Option<Spanned<u32>>,
    /// The Argo Rollouts release in use, such as `1.9`, or `none` under another controller.
    pub argo_version: Option<String>,
    #[doc(hidden)]
    pub fail_on: Option<FailOn>,
    /// Whether a reference to an object that was not given is an error.
    pub require_references: bool,
    policies: Vec<PathBuf>,
    severity: BTreeMap<Spanned<String>, Level>,
    ignore: Vec<Spanned<Ignore>>,
    /// The opt-in rules to run: a group such as `pedantic`, a rule's id or `family/*`.
    pub enable: Vec<String>,
    exclude: Vec<String>,
    chart: Vec<reading::Chart>,
    sources: BTreeMap<String, PathBuf>,
    generators: BTreeMap<String, Vec<serde_json::Value>>,

    /// The namespace of objects that name none.
    #[serde(skip)]
    pub namespace: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub field_manager: Option<String>,
    /// Policy components to run beside those that the file names.
    #[serde(skip)]
    pub more_policies: Vec<PathBuf>,
    #[doc(hidden)]
    #[serde(skip)]
    pub flags: ReadingFlags,

    #[serde(skip)]
    source: SourceFile,
    /// What its paths are relative to.
    #[serde(skip)]
    folder: PathBuf,
}

/// The least severity that gives exit status 1.
#[derive(Clone, Copy, Default, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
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
    ///
    /// # Errors
    ///
    /// If the file cannot be read or is not valid. The error names its line.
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
        if let Some(chart) = config
            .chart
            .iter()
            .find(|chart| !config.folder.join(chart.path.get_ref()).join("Chart.yaml").is_file())
        {
            return Err(config.error(chart.path.span(), "this folder has no Chart.yaml"));
        }
        match &config.version {
            Some(version) if *version.get_ref() != FORMAT_VERSION => {
                Err(config
                    .error(version.span(), &format!("this rollguard reads only version {FORMAT_VERSION}")))
            }
            _ => Ok(config),
        }
    }

    pub(crate) fn policies(&self) -> impl Iterator<Item = PathBuf> {
        self.policies.iter().map(|path| self.folder.join(path)).chain(self.more_policies.iter().cloned())
    }

    /// The ids and families that `[severity]` gives a level other than `off`.
    pub(crate) fn rules_with_severity(&self) -> impl Iterator<Item = &String> {
        self.severity.iter().filter(|(_, level)| !matches!(level, Level::Off)).map(|(rule, _)| rule.get_ref())
    }

    /// What the policies are told.
    pub(crate) fn settings(&self) -> Vec<Setting> {
        settings([
            ("namespace", self.namespace.as_deref()),
            ("field-manager", self.field_manager.as_deref()),
            ("argo-version", self.argo_version.as_deref()),
            ("enable", Some(self.enable.join(",").as_str()).filter(|list| !list.is_empty())),
        ])
    }

    fn error(&self, span: Range<usize>, message: &str) -> anyhow::Error {
        anyhow!("{}: {message}", self.source.position(span))
    }
}

/// The settings that have a value.
pub fn settings<const N: usize>(values: [(&str, Option<&str>); N]) -> Vec<Setting> {
    values.into_iter().filter_map(|(name, value)| Some(Setting::new(name, value?))).collect()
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
