//! `helmCharts`. Each is rendered as a job of its own, so that kustomize starts no program.

use super::Kustomization;
use super::stager::{Reach, Stager};
use crate::json::{scalar_text, text, texts};
use crate::normalise;
use crate::render::Job;
use crate::render::helm::{self, Release, Values};
use crate::skip::Obstacle;
use crate::trace::Site;

impl Stager<'_> {
    pub fn add_charts(&mut self, kustomization: &mut Kustomization, reach: &mut Reach) {
        let mut jobs = std::mem::take(&mut kustomization.charts);
        for entry in kustomization.sites("helmCharts") {
            match self.chart_job(&entry, kustomization) {
                Ok(job) => jobs.push(job),
                Err(Obstacle { reason, help, .. }) => {
                    self.leave_out(format!("one of `helmCharts` is left out: {reason}"), help)
                }
            }
        }
        if let Some(fields) = kustomization.content.as_object_mut() {
            fields.retain(|key, _| key != "helmCharts" && key != "helmGlobals");
        }
        for job in jobs {
            let name = format!(".outside/chart-{}.yaml", self.inner.len());
            let staged = self.repository.staged(self.folder()).join(&name);
            kustomization.append("resources", [name.into()]);
            reach.insert(staged.clone());
            self.ledger.include(&job.ledger);
            self.inner.push((staged, job));
        }
    }

    fn chart_job(&self, site: &Site, kustomization: &Kustomization) -> Result<Job, Obstacle> {
        let (repository, entry, content) = (self.repository, site.value(), &kustomization.content);
        let [name, version] = ["name", "version"].map(|key| scalar_text(&entry[key]));
        let home = self.folder().join(text(&content["helmGlobals"]["chartHome"]).unwrap_or("charts"));
        let places = [home.join(format!("{name}-{version}")).join(&name), home.join(&name)]
            .map(|path| normalise(&path));
        let folder = match (places.iter().find(|place| repository.is_folder(place)), text(&entry["repo"])) {
            (None, Some(address)) => helm::chart_elsewhere(repository, address, &name, &version)?,
            (found, _) => found.unwrap_or(&places[1]).clone(),
        };
        let mut release = Release {
            name: text(&entry["releaseName"]).unwrap_or("release-name").to_owned(),
            namespace: text(&entry["namespace"])
                .or(text(&content["namespace"]))
                .unwrap_or("default")
                .to_owned(),
            api_versions: texts(&entry["apiVersions"]).map(str::to_owned).collect(),
            kube_version: text(&entry["kubeVersion"]).map(str::to_owned),
            ..Release::default()
        };
        let mut read = |name: &str| {
            release.ledger.read_yaml(repository, &normalise(&self.folder().join(name))).map(Values::in_file)
        };
        let file = text(&entry["valuesFile"]).and_then(&mut read);
        let more: Vec<_> = texts(&entry["additionalValuesFiles"]).filter_map(read).collect();
        let inline = entry["valuesInline"].is_object().then(|| Values::at(site.at("/valuesInline")));
        let first = match text(&entry["valuesMerge"]) {
            Some("merge") => [inline, file],
            Some("replace") if inline.is_some() => [None, inline],
            _ => [file, inline],
        };
        release.values = first.into_iter().flatten().chain(more).collect();
        Ok(helm::job(repository, &folder, release))
    }
}
