//! What the config changes about findings.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rollguard_manifests::{SourceFile, normalise};
use rollguard_runtime::Setting;
use rollguard_runtime::validate::Severity;
use toml::Spanned;

use super::{Config, Ignore, Level};
use crate::check::Diagnostic;

/// The rule whose notes `--require-references` makes errors.
pub const MISSING_OBJECT_RULE: &str = "reference/not-found";

#[derive(Default)]
pub struct Overrides {
    levels: HashMap<String, Level>,
    ignores: Vec<Exemption>,
    current_folder: PathBuf,
    config_folder: PathBuf,
}

/// An empty part matches everything.
struct Exemption {
    rules: HashSet<String>,
    paths: GlobSet,
}

impl Overrides {
    /// `known` gives the id of every rule, and is called only if the config names any.
    pub fn new(config: &Config, known: impl FnOnce() -> Result<Vec<String>>) -> Result<Self> {
        let mut overrides = Self::default();
        if config.require_references {
            overrides.levels.insert(MISSING_OBJECT_RULE.to_owned(), Level::Error);
        }
        if config.severity.is_empty() && config.ignore.is_empty() {
            return Ok(overrides);
        }
        let known = known()?;
        // What is set for a rule outranks what is set for its family.
        let (families, rules): (Vec<_>, Vec<_>) =
            config.severity.iter().partition(|(pattern, _)| pattern.get_ref().ends_with("/*"));
        for (pattern, level) in rules.into_iter().chain(families) {
            for id in expand(config, pattern, &known)? {
                overrides.levels.entry(id).or_insert(*level);
            }
        }
        let exemption = |ignore| Exemption::new(config, ignore, &known);
        overrides.ignores = config.ignore.iter().map(exemption).collect::<Result<_>>()?;
        overrides.current_folder = std::env::current_dir().unwrap_or_default();
        overrides.config_folder = config.folder.clone();
        Ok(overrides)
    }

    /// The diagnostic at its configured severity, unless it is switched off.
    pub fn apply(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        let severity = match self.levels.get(&diagnostic.rule) {
            None => diagnostic.severity,
            Some(Level::Error) => Severity::Error,
            Some(Level::Warning) => Severity::Warning,
            Some(Level::Note) => Severity::Note,
            Some(Level::Off) => return None,
        };
        (!self.is_ignored(&diagnostic)).then_some(Diagnostic { severity, ..diagnostic })
    }

    /// The same as the policy's setting `severity`, for objects that are in no file.
    pub fn as_setting(&self) -> Option<Setting> {
        let everywhere = self.ignores.iter().filter(|exemption| exemption.paths.is_empty());
        let ignored = everywhere.flat_map(|exemption| &exemption.rules).map(|rule| (rule, &Level::Off));
        let pair = |(rule, level): (&String, &Level)| match level {
            Level::Error => format!("{rule}=error"),
            Level::Warning => format!("{rule}=warning"),
            Level::Note => format!("{rule}=note"),
            Level::Off => format!("{rule}=off"),
        };
        let pairs: Vec<_> = self.levels.iter().chain(ignored).map(pair).collect();
        (!pairs.is_empty()).then(|| Setting::new("severity", pairs.join(",")))
    }

    fn is_ignored(&self, diagnostic: &Diagnostic) -> bool {
        let has = |paths: &GlobSet, file: &SourceFile| {
            let path = normalise(&self.current_folder.join(&file.path));
            let Ok(path) = path.strip_prefix(&self.config_folder) else { return false };
            path.ancestors().any(|path| !path.as_os_str().is_empty() && paths.is_match(path))
        };
        // A rendered object is in its chart or overlay, and in the file that the finding points at.
        let is_among = |paths: &GlobSet| {
            let place = &diagnostic.place;
            place.manifest.file().is_some_and(|file| has(paths, file))
                || place.position().is_some_and(|position| has(paths, position.file))
        };
        self.ignores.iter().any(|Exemption { rules, paths }| {
            (rules.is_empty() || rules.contains(&diagnostic.rule)) && (paths.is_empty() || is_among(paths))
        })
    }
}

impl Exemption {
    fn new(config: &Config, ignore: &Spanned<Ignore>, known: &[String]) -> Result<Self> {
        let Ignore { rules, paths, .. } = ignore.get_ref();
        if rules.is_empty() && paths.is_empty() {
            return Err(
                config.error(ignore.span(), "this would ignore everything; give `rules`, `paths` or both")
            );
        }
        let mut globs = GlobSetBuilder::new();
        for path in paths {
            let pattern = path.get_ref().trim_start_matches("./").trim_matches('/');
            let glob = GlobBuilder::new(pattern).literal_separator(true).build();
            globs.add(glob.map_err(|error| config.error(path.span(), &error.to_string()))?);
        }
        let rules = rules.iter().map(|pattern| expand(config, pattern, known)).collect::<Result<Vec<_>>>()?;
        Ok(Self { rules: rules.into_iter().flatten().collect(), paths: globs.build()? })
    }
}

/// The ids that `family/name` or `family/*` stands for.
fn expand(config: &Config, pattern: &Spanned<String>, known: &[String]) -> Result<Vec<String>> {
    let written = pattern.get_ref();
    let family = written.strip_suffix('*').filter(|family| family.ends_with('/'));
    let matches = |id: &&String| family.map_or(*id == written, |family| id.starts_with(family));
    let ids: Vec<_> = known.iter().filter(matches).cloned().collect();
    if ids.is_empty() { Err(config.error(pattern.span(), &unknown_rule(written, known))) } else { Ok(ids) }
}

/// Says that `written` is no rule, and which one was probably meant.
pub fn unknown_rule(written: &str, known: &[String]) -> String {
    /// Below this, two ids have little more than common letters.
    const LEAST_SIMILARITY: f64 = 0.6;

    let likeness = |id: &String| {
        let (family, name) = id.split_once('/').unwrap_or_default();
        let whole_family = format!("{family}/*");
        let score = |text| strsim::normalized_damerau_levenshtein(written, text);
        [(score(id).max(score(name)), id.clone()), (score(&whole_family), whole_family.clone())]
    };
    match known.iter().flat_map(likeness).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, meant)) if score >= LEAST_SIMILARITY => {
            format!("there is no rule `{written}`; did you mean `{meant}`?")
        }
        _ => format!("there is no rule `{written}`; `rollguard rules` lists them"),
    }
}
