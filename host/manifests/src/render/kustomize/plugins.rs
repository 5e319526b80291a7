//! `generators`, `transformers` and `validators`. Only those built into kustomize run.

use serde_json::Value;

use super::Kustomization;
use super::stager::{Reach, Stager};
use crate::json::{scalar_text, text};
use crate::repository::File;
use crate::skip::PIPE;

impl Stager<'_> {
    pub fn add_plugins(&mut self, kustomization: &mut Kustomization) {
        for field in ["generators", "transformers", "validators"] {
            self.edit_list(kustomization, field, |this, entry| {
                let (entry, configs) = this.add_configs(entry)?;
                if let Some(foreign) = configs.iter().find(|config| config["apiVersion"] != "builtin") {
                    // A validator changes nothing, and neither does rollguard's own function.
                    if field != "validators" && !foreign.to_string().contains("rollguard") {
                        this.leave_out(
                            format!("the plugin {} is not run", scalar_text(&foreign["kind"])),
                            PIPE,
                        );
                    }
                    return None;
                }
                configs.into_iter().for_each(|config| this.add_files_of(config));
                Some(entry)
            });
        }
    }

    /// An entry is a file, a kustomization or the configs themselves.
    fn add_configs(&mut self, entry: Value) -> Option<(Value, Vec<Value>)> {
        if let Some(inline) = text(&entry).filter(|entry| entry.contains('\n')).map(File::made) {
            return Some((entry, inline.documents().to_vec()));
        }
        let mut files = Reach::new();
        let entry = self.add_resource(entry, "components", &mut files)?;
        let configs = files.iter().flat_map(|file| self.build.objects_in(file));
        Some((entry, configs.map(|site| site.value().clone()).collect()))
    }

    fn add_files_of(&mut self, mut config: Value) {
        let is_secret = config["kind"] == "SecretGenerator";
        self.add_generator(&mut config, is_secret);
        let mut names = vec![config["path"].clone(), config["targetFilePath"].clone()];
        names.extend(
            crate::json::texts(&config["paths"]).filter(|name| !name.contains('\n')).map(Value::from),
        );
        names.extend(crate::json::items(&config["replacements"]).iter().map(|entry| entry["path"].clone()));
        for mut name in names {
            self.add_file(&mut name);
        }
    }
}
