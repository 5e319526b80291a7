//! An Argo CD Application.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rollguard_deployers::{expand_build_environment, matches_directory_pattern};
use serde_json::Value;

use super::{Deployer, Part, Plan, application_helm, application_kustomize, skip};
use crate::json::{self, scalar_text, text};
use crate::render::{UNKNOWN, helm, kustomize};
use crate::skip::{Obstacle, PIPE};
use crate::trace::Site;

const OWN_CLUSTER: [&str; 2] = ["in-cluster", "https://kubernetes.default.svc"];

/// One of an Application's sources.
pub struct Source<'a> {
    pub application: &'a Deployer<'a>,
    pub site: Site,
    /// The top folder of its repository, or of its chart if that is from a registry.
    pub checkout: PathBuf,
    pub folder: PathBuf,
}

pub fn plan(application: &Deployer, plan: &mut Plan) -> Result<(), Obstacle> {
    let destination = &application.spec.value()["destination"];
    let cluster =
        text(&destination["name"]).or(text(&destination["server"])).map(|name| name.trim_end_matches('/'));
    plan.cluster = cluster.filter(|name| !OWN_CLUSTER.contains(name)).map(str::to_owned);
    plan.namespace = text(&destination["namespace"]).map(str::to_owned);
    for site in sources(&application.spec) {
        let is_only_values = text(&site.value()["ref"]).is_some()
            && ["path", "chart"].iter().all(|key| text(&site.value()[key]).is_none());
        if !is_only_values
            && let Err(obstacle) = Source::find(application, site).and_then(|source| source.add_to(plan))
        {
            plan.skipped.push(skip(application.manifest, obstacle));
        }
    }
    Ok(())
}

pub fn sources(spec: &Site) -> Vec<Site> {
    let several = spec.items("/sources");
    let one = ["/sourceHydrator/drySource", "/source"]
        .into_iter()
        .map(|at| spec.at(at))
        .find(|site| site.value().is_object());
    if several.is_empty() { Vec::from_iter(one) } else { several }
}

impl<'a> Source<'a> {
    fn find(application: &'a Deployer, site: Site) -> Result<Self, Obstacle> {
        let [address, path, chart, version] =
            ["repoURL", "path", "chart", "targetRevision"].map(|key| scalar_text(&site.value()[key]));
        if !chart.is_empty() {
            let folder = helm::chart_elsewhere(application.repository, &address, &chart, &version)?;
            return Ok(Self { application, site, checkout: folder.clone(), folder });
        }
        let checkout = application.checkout(&address, &path)?;
        let folder = application.folder(&checkout, &path)?;
        let mut source = site.value().clone();
        for name in [
            ".argocd-source.yaml".to_owned(),
            format!(".argocd-source-{}.yaml", application.manifest.id.name),
        ] {
            if let Ok(file) = application.repository.file(&folder.join(name))
                && file.value().is_object()
            {
                json::merge(&mut source, file.value());
            }
        }
        Ok(Self { application, site: site.with_value(source), checkout, folder })
    }

    fn add_to(&self, plan: &mut Plan) -> Result<(), Obstacle> {
        let states = |key: &str| self.site.value()[key].is_object();
        let is_stated = ["helm", "kustomize", "directory"].into_iter().any(states);
        let job = if states("plugin") {
            return Err(Obstacle::out_of_reach("it uses a config management plugin", PIPE));
        } else if states("kustomize") || !is_stated && kustomize::file_in(&self.folder).is_some() {
            application_kustomize::job(self)
        } else if states("helm") || !is_stated && self.folder.join("Chart.yaml").is_file() {
            application_helm::job(self, plan.namespace.as_deref())
        } else {
            return self.add_directory(plan);
        };
        plan.parts.push(Part::Job(Arc::new(job)));
        Ok(())
    }

    fn add_directory(&self, plan: &mut Plan) -> Result<(), Obstacle> {
        let (repository, options) = (self.application.repository, &self.site.value()["directory"]);
        let is_selected = |path: &Path| {
            let within = path.strip_prefix(&self.folder).unwrap_or(path).to_string_lossy().replace('\\', "/");
            let matches =
                |key| text(&options[key]).map(|pattern| matches_directory_pattern(pattern, &within));
            matches("exclude") != Some(true) && matches("include") != Some(false)
        };
        let mut has_jsonnet = false;
        for path in repository.contents(&self.folder, (options["recurse"] != true).then_some(1)) {
            match path
                .extension()
                .and_then(|end| end.to_str())
                .filter(|_| is_selected(&path) && path.is_file())
            {
                Some("jsonnet") => has_jsonnet = true,
                Some("yaml" | "yml" | "json")
                    if repository
                        .file(&path)
                        .is_ok_and(|file| file.contains("+argocd:skip-file-rendering")) =>
                {
                    plan.claims.push(path);
                }
                Some("yaml" | "yml" | "json") => plan.parts.push(Part::File(path)),
                _ => {}
            }
        }
        if has_jsonnet { Err(Obstacle::out_of_reach("its Jsonnet files are not run", PIPE)) } else { Ok(()) }
    }

    /// `text` with the variables of Argo CD's build environment filled in.
    pub fn expand(&self, text: &str) -> String {
        let (spec, source) = (self.application.spec.value(), self.site.value());
        let name = Value::from(self.application.manifest.id.name.as_str());
        expand_build_environment(text, &|variable| {
            Some(scalar_text(match variable {
                "ARGOCD_APP_NAME" => &name,
                "ARGOCD_APP_NAMESPACE" => &spec["destination"]["namespace"],
                "ARGOCD_APP_PROJECT_NAME" => &spec["project"],
                "ARGOCD_APP_SOURCE_PATH" => &source["path"],
                "ARGOCD_APP_SOURCE_REPO_URL" => &source["repoURL"],
                "ARGOCD_APP_SOURCE_TARGET_REVISION" => &source["targetRevision"],
                _ => {
                    return (variable.starts_with("ARGOCD_APP_REVISION") || variable.starts_with("KUBE_"))
                        .then(|| UNKNOWN.to_owned());
                }
            }))
        })
    }
}
