//! `configMapGenerator` and `secretGenerator`.

use std::path::Path;

use serde_json::{Value, json};

use super::Kustomization;
use super::stager::{Named, Stager};
use crate::json::{scalar_text, texts};
use crate::render::UNKNOWN;
use crate::repository::File;
use crate::trace::Site;

impl Stager<'_> {
    /// `staged` is the kustomization's own file.
    pub fn add_generators(&mut self, kustomization: &mut Kustomization, staged: &Path) {
        for (field, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            let made =
                |site: &Site| site.meaning(json!({"kind": kind, "metadata": {"name": site.value()["name"]}}));
            self.build
                .objects
                .entry(staged.to_owned())
                .or_default()
                .extend(kustomization.sites(field).iter().map(made));
            self.edit_list(kustomization, field, |this, mut generator| {
                this.add_generator(&mut generator, kind == "Secret");
                Some(generator)
            });
        }
    }

    pub fn add_generator(&mut self, generator: &mut Value, is_secret: bool) {
        let mut lines: Vec<_> = texts(&generator["literals"]).map(str::to_owned).collect();
        for field in ["files", "envs", "env"] {
            let names = match generator.get_mut(field) {
                Some(Value::Array(names)) => names.as_mut_slice(),
                Some(name) => std::slice::from_mut(name),
                None => continue,
            };
            for name in names.iter_mut().filter(|name| name.is_string()) {
                let written = scalar_text(name);
                let (key, path) = match written.split_once('=') {
                    Some((key, path)) if field == "files" && !key.contains('/') => (format!("{key}="), path),
                    _ => (String::new(), written.as_str()),
                };
                let mut staged = Value::from(path);
                match self.resolve(path) {
                    // Such a file is often kept out of Git, and written by the pipeline.
                    Named::Local(path)
                        if self.repository.holds(&path)
                            && !path.exists()
                            && (is_secret || field != "files") =>
                    {
                        staged = self.place(&path, File::made(format!("UNKNOWN={UNKNOWN}"))).into();
                        let reason = format!(
                            "a generator's file {} does not exist, so its keys are unknown",
                            self.repository.name(&path)
                        );
                        self.leave_out(reason, "write the file before the check");
                    }
                    _ => lines.extend(
                        self.add_file(&mut staged)
                            .map(|file| String::from_utf8_lossy(&file.bytes).into_owned()),
                    ),
                }
                *name = format!("{key}{}", scalar_text(&staged)).into();
            }
        }
        if is_secret {
            for line in lines.iter().flat_map(|text| text.lines()) {
                let value = line.split_once(['=', ':']).map(|(_, value)| value.trim());
                self.build.secrets.extend([line].into_iter().chain(value).map(str::to_owned));
            }
        }
    }
}
