//! `rollguard component`: the policy as files, for hosts in other languages.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Outcome, output};
use rollguard_engine::report::plain;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the component and its WIT, as policy.wasm and policy.wit
    Component {
        /// Where to write them. It is made if it does not exist
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let Self::Component { folder } = self;
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        for (name, content) in
            [("policy.wasm", rollguard::COMPONENT), ("policy.wit", rollguard::WIT.as_bytes())]
        {
            let path = folder.join(name);
            fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))?;
            output::verbatim(&format!("{}\n", plain(&path.to_string_lossy())))?;
        }
        Ok(Outcome::Clean)
    }
}
