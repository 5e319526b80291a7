//! A chart and its values, as a job for `helm template`.

mod chart;
mod fetch;
mod required;
mod values;

use std::path::{Path, PathBuf};

pub use fetch::chart_elsewhere;
pub use required::without_required;
pub use values::{Assignment, Values};

use super::{Job, Ledger, Program, Stage};
use crate::repository::Repository;
use crate::trace::Site;

/// Where the chart is staged.
pub const CHART: &str = "chart";

pub const GIVE_VALUES: &str =
    "give values with `--values` or `--set`, or under `[[chart]]` in rollguard.toml";

/// A cluster that releases run in has these, and charts ask before they use them.
const APIS: [&str; 6] = [
    "argoproj.io/v1alpha1",
    "argoproj.io/v1alpha1/Rollout",
    "argoproj.io/v1alpha1/AnalysisTemplate",
    "flagger.app/v1beta1",
    "flagger.app/v1beta1/Canary",
    "flagger.app/v1beta1/MetricTemplate",
];

/// How a chart is installed.
#[derive(Default)]
pub struct Release {
    pub name: String,
    pub namespace: String,
    /// What stands in place of the chart's `values.yaml`, if anything.
    pub defaults: Vec<Values>,
    /// The weakest first.
    pub values: Vec<Values>,
    pub assignments: Vec<Assignment>,
    pub api_versions: Vec<String>,
    pub kube_version: Option<String>,
    pub skips_schema: bool,
    /// What reading the values came to.
    pub ledger: Ledger,
}

pub fn job(repository: &Repository, folder: &Path, release: Release) -> Job {
    let Release { mut ledger, mut assignments, .. } = release;
    let (mut stage, mut layers) = (Stage::default(), Vec::new());
    let mut stager = chart::Stager {
        repository,
        stage: &mut stage,
        ledger: &mut ledger,
        layers: &mut layers,
        skips_schema: release.skips_schema,
    };
    let metadata = stager.add(folder, Path::new(CHART), release.defaults.is_empty());

    // No value can become a flag: each is one argument with its flag, and the name follows `--`.
    let mut arguments = vec![format!("--namespace={}", release.namespace), "--skip-tests".to_owned()];
    let apis = APIS.into_iter().chain(release.api_versions.iter().map(String::as_str));
    arguments.extend(apis.map(|api| format!("--api-versions={api}")));
    arguments.extend(release.kube_version.map(|version| format!("--kube-version={version}")));
    let top = |site| (PathBuf::from(CHART), site);
    for (number, values) in release.defaults.into_iter().chain(release.values).enumerate() {
        arguments.push(format!("--values=values/{number}.yaml"));
        stage.add(format!("values/{number}.yaml"), values.file);
        layers.extend(values.sites.into_iter().map(top));
    }
    assignments.sort_by_key(Assignment::strength);
    for (number, assignment) in assignments.iter().enumerate() {
        arguments.push(assignment.argument(&format!("values/{number}.txt"), &mut stage));
        layers.push(top(assignment.site()));
    }
    arguments.extend(["--".to_owned(), release.name, format!("./{CHART}")]);
    Job {
        program: Program::Helm(layers),
        arguments,
        stage,
        inner: Vec::new(),
        variables: None,
        folder: folder.to_owned(),
        name: repository.name(folder),
        nearest: metadata.filter(|file| !file.name.is_empty()).map(|file| Site::in_file(&file, 0)),
        ledger,
    }
}

/// A chart that only wraps a missing dependency has none, and need not be run.
pub fn has_templates(stage: &Stage) -> bool {
    stage.files().any(|(path, _)| is_template(path) || path.extension().is_some_and(|end| end == "tgz"))
}

/// The kind of release that a template of the chart can give.
pub fn kind_of_release(job: &Job) -> Option<&'static str> {
    let templates = job.stage.files().filter(|(path, _)| is_template(path));
    let lines =
        templates.flat_map(|(_, file)| file.source().text.lines()).filter(|line| line.starts_with("kind:"));
    let mut words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
    words.find_map(|word| ["Rollout", "Canary"].into_iter().find(|kind| *kind == word))
}

fn is_template(staged: &Path) -> bool {
    staged.iter().any(|part| part == "templates")
}
