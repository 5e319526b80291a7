//! Runs the real Helm and kustomize.

pub mod helm;
pub mod kustomize;

mod job;
mod process;
mod secrets;
mod stage;
mod variables;

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use sha2::{Digest, Sha256};

pub use helm::CHART;
pub use job::{Job, Ledger, Program};
pub use kustomize::{Build, ORIGIN, Patch};
use process::Failure;
pub use stage::Stage;
pub use variables::Variables;

use crate::once::Once;
use crate::repository::File;
use crate::skip::{MAP_OR_FETCH, Obstacle, PIPE, Skip};

/// Stands in for a value that only the deployer knows.
pub const UNKNOWN: &str = "unknown-to-rollguard";

/// Nothing can listen on port 0.
const DEAD_PROXY: &str = "http://127.0.0.1:0";

/// Longer messages repeat themselves, or dump an object.
const LONGEST_MESSAGE: usize = 600;

type Outcome = Result<Arc<str>, Failure>;

/// Renders identical inputs once.
pub struct Renderer {
    may_fetch: bool,
    outcomes: Once<[u8; 32], Outcome>,
}

pub struct Rendered {
    pub text: String,
    /// The values that were stood in for.
    pub gaps: Vec<Skip>,
}

impl Renderer {
    pub fn new(may_fetch: bool) -> Self {
        Self { may_fetch, outcomes: Once::default() }
    }

    pub fn render(&self, job: &Job) -> Result<Rendered, Obstacle> {
        if let Some(obstacle) = &job.ledger.obstacle {
            return Err(obstacle.clone());
        }
        let (mut stage, mut gaps) = (job.stage.clone(), Vec::new());
        for (path, inner) in &job.inner {
            let rendered = self.render(inner)?;
            stage.add(path, File::made(rendered.text));
            gaps.extend(rendered.gaps);
        }
        let mut text = match self.run(job, &stage) {
            Ok(text) => text.to_string(),
            Err(failure) => {
                let obstacle = explain(failure, job);
                let retry =
                    helm::without_required(job, &obstacle).and_then(|stage| self.run(job, &stage).ok());
                let text = retry.ok_or_else(|| obstacle.clone())?;
                let reason =
                    format!("what depends on a `required` value is not checked: {}", obstacle.reason);
                gaps.push(Skip::new(&job.name, reason, helm::GIVE_VALUES));
                text.to_string()
            }
        };
        if let Some(variables) = &job.variables {
            let failed = |why| Obstacle::broken(format!("Flux cannot substitute its variables: {why}"));
            let (filled_in, unknown) = variables.fill_in(&text).map_err(failed)?;
            text = filled_in;
            if !unknown.is_empty() {
                let names = Vec::from_iter(unknown).join(", ");
                let reason = format!("what depends on these variables is not checked: {names}");
                gaps.push(Skip::new(
                    &job.name,
                    reason,
                    "add the ConfigMap that `substituteFrom` names to the input",
                ));
            }
        }
        Ok(Rendered { text, gaps })
    }

    fn run(&self, job: &Job, stage: &Stage) -> Outcome {
        if matches!(job.program, Program::Helm(_)) && !helm::has_templates(stage) {
            return Ok("".into());
        }
        let mut hash = Sha256::new_with_prefix(format!("{:?}", job.arguments));
        stage.hash_into(&mut hash);
        self.outcomes.get(hash.finalize().into(), || self.start(job, stage))
    }

    fn start(&self, job: &Job, stage: &Stage) -> Outcome {
        let temporary = tempfile::tempdir()?;
        let folder = temporary.path().canonicalize()?;
        stage.write(&folder)?;
        let [program, verb] = job.program.command();
        let mut command = Command::new(program);
        command.arg(verb).args(&job.arguments).current_dir(&folder).env("HELM_PLUGINS", folder.join("none"));
        if self.may_fetch && program == "kustomize" {
            command.env("GIT_ALLOW_PROTOCOL", "http:https:ssh").env("GIT_TERMINAL_PROMPT", "0");
        } else {
            // Staging has taken out every address that it knows of. This stops any other.
            command.envs([
                ("HTTP_PROXY", DEAD_PROXY),
                ("HTTPS_PROXY", DEAD_PROXY),
                ("GIT_ALLOW_PROTOCOL", "none"),
            ]);
            command.env_remove("NO_PROXY").env_remove("no_proxy");
        }
        match process::output_of(&mut command) {
            Err(Failure::Said(message)) => Err(Failure::Said(without_stage(&message, &folder))),
            printed => printed.map(Arc::from),
        }
    }
}

/// The first repository is staged as `0`.
fn without_stage(message: &str, folder: &Path) -> String {
    let folder = folder.to_string_lossy();
    message.replace(&format!("{folder}/0/"), "").replace(&format!("{folder}/0"), ".").replace(&*folder, "")
}

fn explain(failure: Failure, job: &Job) -> Obstacle {
    let [program, verb] = job.program.command();
    let said = match failure {
        Failure::NotInstalled => {
            let help = "install Helm and kustomize";
            return Obstacle::out_of_reach(format!("{program} is not on PATH"), help);
        }
        Failure::Stopped(why) => return Obstacle::broken(format!("`{program} {verb}` failed: {why}")),
        Failure::Said(said) => said,
    };
    // The programs name no line of the user's for these, and may quote a Secret.
    if let Some(problem) = job.ledger.yaml.iter().find_map(|file| file.problem()) {
        return Obstacle::broken(problem);
    }
    let reason = format!("`{program} {verb}` failed: {}", on_one_line(&secrets::hide(&said, job)));
    match job.ledger.gaps.first() {
        Some(gap) if gap.help == MAP_OR_FETCH => Obstacle::out_of_reach(reason, MAP_OR_FETCH),
        Some(_) => Obstacle::out_of_reach(reason, PIPE),
        None => Obstacle::broken(reason),
    }
}

/// The error, without the warnings before it and the advice after it.
fn on_one_line(said: &str) -> String {
    let error = said.split_once("Error: ").map_or(said, |(_, error)| error);
    let error = error.split("Use --debug").next().unwrap_or_default().replace("\\n", " ");
    let line = error.split_whitespace().collect::<Vec<_>>().join(" ");
    // The cause comes last.
    match line.len().checked_sub(LONGEST_MESSAGE) {
        Some(excess) => format!("…{}", &line[line.ceil_char_boundary(excess)..]),
        None => line,
    }
}
