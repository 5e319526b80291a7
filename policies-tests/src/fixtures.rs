//! The rules' fixtures, in `fixtures/rules/<family>/<name>[.variant].yaml`.
//!
//! `#~` ends each line at which the rule must report, and it may report nowhere else. A first line
//! of `# args: --argo-version X` sets the version, and a sibling `.live.yaml` is the live state.
//! They run with the opt-in rules on.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{files_below, repository};

const FOLDER: &str = "policies-tests/fixtures/rules";

pub struct Fixture {
    /// The id of the rule that it is named after.
    pub rule: String,
    pub path: PathBuf,
    pub live: Option<PathBuf>,
    pub argo_version: Option<String>,
    /// The lines at which the rule must report.
    pub marked: Vec<u64>,
}

pub fn all() -> Vec<Fixture> {
    let is_fixture = |path: &PathBuf| {
        let name = path.to_string_lossy();
        name.ends_with(".yaml") && !name.ends_with(".live.yaml")
    };
    files_below(&repository(FOLDER)).into_iter().filter(is_fixture).map(Fixture::read).collect()
}

impl Fixture {
    fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        let name =
            |path: &Path| path.file_name().unwrap().to_str().unwrap().split('.').next().unwrap().to_owned();
        let flags = text.lines().next().and_then(|line| line.strip_prefix("# args:"));
        let version =
            |flags: &str| flags.strip_prefix(" --argo-version ").expect("no other flag is known").to_owned();
        Self {
            rule: format!("{}/{}", name(path.parent().unwrap()), name(&path)),
            live: Some(path.with_extension("live.yaml")).filter(|live| live.exists()),
            argo_version: flags.map(version),
            marked: text
                .lines()
                .zip(1..)
                .flat_map(|(line, number)| line.matches("#~").map(move |_| number))
                .collect(),
            path,
        }
    }

    /// Holds the `findings` of a JSON report to the marks, and their words to the snapshot.
    pub fn verify(&self, mut findings: Vec<Value>) {
        findings.retain(|finding| finding["rule"] == self.rule);
        let reported: Vec<_> = findings.iter().map(|finding| finding["line"].as_u64().unwrap()).collect();
        let messages: String = findings.iter().map(describe).collect();
        assert_eq!(reported, self.marked, "the lines of {}\n{messages}", self.path.display());
        if !findings.is_empty() {
            let mut settings = insta::Settings::clone_current();
            settings.set_snapshot_path(self.path.parent().unwrap());
            settings.set_prepend_module_to_snapshot(false);
            settings.set_omit_expression(true);
            settings
                .bind(|| insta::assert_snapshot!(self.path.file_stem().unwrap().to_str().unwrap(), messages));
        }
    }
}

fn describe(finding: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut words =
        format!("{}: {}: {}\n", finding["line"], text(&finding["severity"]), text(&finding["message"]));
    for place in finding["related"].as_array().unwrap() {
        writeln!(words, "    see {}: {}", place["line"], text(&place["label"])).unwrap();
    }
    let fixable = if finding["fixable"] == true { " (fixable)" } else { "" };
    writeln!(words, "    help: {}{fixable}", text(&finding["help"])).unwrap();
    words
}
