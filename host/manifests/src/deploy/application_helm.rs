//! The `helm` options of an Application's source.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use super::application::{Source, sources};
use crate::json::{scalar_text, text, texts};
use crate::normalise;
use crate::render::Job;
use crate::render::helm::{self, Assignment, Release, Values};
use crate::repository::{Url, within};
use crate::skip::{MAP, Obstacle, PIPE};

pub fn job(source: &Source, destination: Option<&str>) -> Job {
    let (repository, site) = (source.application.repository, source.site.at("/helm"));
    let options = site.value();
    let mut release = Release {
        name: text(&options["releaseName"]).unwrap_or(&source.application.manifest.id.name).to_owned(),
        namespace: text(&options["namespace"]).or(destination).unwrap_or("default").to_owned(),
        api_versions: texts(&options["apiVersions"]).map(str::to_owned).collect(),
        kube_version: Some(scalar_text(&options["kubeVersion"])).filter(|version| !version.is_empty()),
        skips_schema: options["skipSchemaValidation"] == true,
        ..Release::default()
    };
    for name in texts(&options["valueFiles"]) {
        // helm-secrets decrypts these. They add a few credentials.
        if name.starts_with("secrets://") || name.starts_with("secrets+") {
            let lacking = Obstacle::out_of_reach("it is checked without its encrypted values", PIPE);
            release.ledger.gaps.push(super::skip(source.application.manifest, lacking));
            continue;
        }
        let paths = resolve(source, name).map(|path| matching(source, path));
        for path in paths.map_err(|obstacle| release.ledger.stop(obstacle)).unwrap_or_default() {
            if options["ignoreMissingValueFiles"] != true || !repository.holds(&path) || path.exists() {
                release.values.extend(release.ledger.read_yaml(repository, &path).map(Values::in_file));
            }
        }
    }
    // Argo CD takes one of the two, and never merges them.
    let inline =
        ["/valuesObject", "/values"].into_iter().map(|at| site.at(at)).find(|site| !site.value().is_null());
    release.values.extend(inline.map(Values::at));
    for parameter in site.items("/parameters") {
        let [name, value] = ["name", "value"].map(|key| scalar_text(&parameter.value()[key]));
        let assign =
            if parameter.value()["forceString"] == true { Assignment::text } else { Assignment::typed };
        release.assignments.push(assign(
            &name,
            &as_one_value(&source.expand(&value)),
            parameter.at("/value"),
        ));
    }
    for parameter in site.items("/fileParameters") {
        let [name, path] = ["name", "path"].map(|key| scalar_text(&parameter.value()[key]));
        let path = resolve(source, &path).map_err(|obstacle| release.ledger.stop(obstacle)).ok();
        let file = path.and_then(|path| release.ledger.read(repository, &path));
        release.assignments.extend(file.map(|file| Assignment::content(&name, file, parameter.at("/path"))));
    }
    let mut job = helm::job(repository, &source.folder, release);
    job.nearest.get_or_insert_with(|| source.site.clone());
    job
}

/// A file's name is from the chart, or with a `/` from the top of the repository, or with `$ref/` from another source.
fn resolve(source: &Source, name: &str) -> Result<PathBuf, Obstacle> {
    let application = source.application;
    if name.contains("://") {
        let url = Url::new(name);
        let elsewhere =
            || Obstacle::out_of_reach(format!("its values at {url} are not in this repository"), MAP);
        return application.repository.mapped(&url).ok_or_else(elsewhere);
    }
    let referred =
        name.strip_prefix('$').and_then(|name| name.split_once('/')).and_then(|(reference, path)| {
            Some((
                sources(&application.spec).into_iter().find(|other| other.value()["ref"] == reference)?,
                source.expand(path),
            ))
        });
    let (checkout, path) = match (referred, source.expand(name)) {
        (Some((other, path)), _) => {
            let folder =
                Path::new(&path).parent().and_then(Path::to_str).filter(|folder| !folder.contains('*'));
            let checkout =
                application.checkout(&scalar_text(&other.value()["repoURL"]), folder.unwrap_or_default())?;
            (checkout.clone(), within(&checkout, &path))
        }
        (None, name) if name.starts_with('/') => (source.checkout.clone(), within(&source.checkout, &name)),
        (None, name) => (source.checkout.clone(), normalise(&source.folder.join(name))),
    };
    if path.starts_with(checkout) {
        Ok(path)
    } else {
        Err(Obstacle::broken(format!("{name} is outside the repository")))
    }
}

/// The files that a name with wildcards matches, in order. With no match, the name itself.
fn matching(source: &Source, path: PathBuf) -> Vec<PathBuf> {
    let is_literal = |path: &&Path| {
        !path.strip_prefix(&source.checkout).unwrap_or(path).to_string_lossy().contains(['*', '?', '['])
    };
    let folder = path.ancestors().find(is_literal).unwrap_or(&path);
    let pattern = path
        .strip_prefix(folder)
        .ok()
        .and_then(Path::to_str)
        .filter(|pattern| !pattern.is_empty() && !path.exists());
    let glob = pattern.and_then(|pattern| GlobBuilder::new(pattern).literal_separator(true).build().ok());
    let Some(globs) = glob.and_then(|glob| globset::GlobSet::new([glob]).ok()) else { return vec![path] };
    let mut found = source.application.repository.contents(folder, None);
    found.retain(|file| {
        file.is_file() && file.strip_prefix(folder).is_ok_and(|within| globs.is_match(within))
    });
    if found.is_empty() { vec![path] } else { found }
}

/// Argo CD keeps Helm from splitting at a comma, except in a list such as `{a,b}`.
fn as_one_value(value: &str) -> String {
    if value.starts_with('{') && value.ends_with('}') {
        value.to_owned()
    } else {
        value.replace("\\,", ",").replace(',', "\\,")
    }
}
