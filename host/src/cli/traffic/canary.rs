//! `rollguard canary`.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use rollguard::Policy;
use rollguard::traffic::{self, Action, Procedure};
use serde::Serialize;
use serde_json::Value;

use super::percent;
use super::shell::{self, Shell};
use crate::cli::options::{InputArgs, LiveArgs, duration};
use crate::cli::{Outcome, output};
use rollguard_engine::config;
use rollguard_engine::report::{JsonObject, counted, describe, inert, plain, to_yaml};
use rollguard_engine::traffic::canary;

#[derive(clap::Subcommand)]
pub enum Phase {
    /// Start a canary of the manifests' Deployments, or change its share
    Deploy {
        #[command(flatten)]
        shape: Shape,
        #[command(flatten)]
        args: Args,
    },
    /// Say how much traffic the canary has; exit 1 if it is not healthy
    Status(Args),
    /// Make the manifests the stable version, and remove the canary
    Promote {
        /// Promote a canary that is not healthy
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        args: Args,
    },
    /// Remove the canary, and leave the stable version as it is
    Reject(Args),
}

#[derive(clap::Args)]
pub struct Shape {
    /// The share of traffic for the canary
    #[arg(long, value_name = "0-100", value_parser = clap::value_parser!(u32).range(..=100))]
    percentage: u32,

    /// What divides the traffic: the ratio of pods, a TrafficSplit, HTTPRoutes or VirtualServices
    /// [default: the router of the canary under way, or pods]
    #[arg(long, value_parser = ["pods", "smi", "gateway", "istio"])]
    router: Option<String>,

    /// Also run a fresh copy of the stable version, with the canary's size and share
    #[arg(long)]
    baseline: bool,

    /// The canary's pods, instead of a number worked out from the percentage
    #[arg(long, value_name = "COUNT")]
    canary_replicas: Option<u32>,

    /// The version of the TrafficSplit [default: one that the cluster serves]
    #[arg(long, value_name = "VERSION", value_parser = ["v1alpha1", "v1alpha2", "v1alpha3", "v1alpha4"])]
    smi_version: Option<String>,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// How to print the actions
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// How long each wait for pods may take
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration)]
    timeout: Duration,

    #[command(flatten)]
    live: LiveArgs,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    /// The objects to apply as YAML, with the waits and deletions as comments
    #[default]
    #[value(alias = "yaml")]
    Text,
    /// A script of kubectl commands that does everything in order
    Shell,
    Json,
}

pub fn run(phase: &Phase) -> Result<Outcome> {
    let (name, args, mut settings) = match phase {
        Phase::Deploy { shape, args } => ("deploy", args, shape.settings()),
        Phase::Status(args) => ("status", args, Vec::new()),
        Phase::Promote { force, args } => {
            ("promote", args, config::settings([("promote-unhealthy", force.then_some("true"))]))
        }
        Phase::Reject(args) => ("reject", args, Vec::new()),
    };
    // Without the live state every deployment would look like the first, and go to all users.
    let mut live = args.live.open()?.context(
        "give the live state with --cluster or --live; on a first deployment the file may be empty",
    )?;
    let (manifests, reading) = args.input.read()?;
    ensure!(reading == Outcome::Clean, "the manifests could not be read");

    let namespace = args.input.default_namespace(Some(&live));
    settings.extend(config::settings([("namespace", namespace.as_deref())]));
    let procedure = canary(&Policy::new()?, name, &manifests, &mut live, &settings)?;
    output::live_notes(Some(&live));

    let is_status = matches!(phase, Phase::Status(_));
    match args.format {
        Format::Json => output::json(&json(&procedure)?)?,
        Format::Text if is_status => output::styled(&status(&procedure))?,
        _ => output::verbatim(&script(&procedure, args, &Shell::for_cluster_of(Some(&live)))?)?,
    }
    Ok(Outcome::found_if(is_status && !procedure.actions.is_empty()))
}

impl Shape {
    fn settings(&self) -> Vec<rollguard::Setting> {
        config::settings([
            ("percentage", Some(self.percentage.to_string().as_str())),
            ("router", self.router.as_deref()),
            ("baseline", self.baseline.then_some("true")),
            ("canary-replicas", self.canary_replicas.map(|count| count.to_string()).as_deref()),
            ("smi-version", self.smi_version.as_deref()),
        ])
    }
}

fn status(procedure: &Procedure) -> String {
    let fault = |wait: &Action| format!("{} is not healthy: {}", describe(&wait.object), wait.reason);
    let lines = procedure.outcomes.iter().map(summary).chain(procedure.notes.iter().cloned());
    lines.chain(procedure.actions.iter().map(fault)).map(|line| plain(&line).into_owned() + "\n").collect()
}

fn script(procedure: &Procedure, Args { format, timeout, .. }: &Args, shell: &Shell) -> Result<String> {
    let (format, timeout) = (*format, format!("--timeout={}s", timeout.as_secs_f64()));
    let apply = shell.command(["kubectl", "apply", "-f", "-"]);
    let mut text = if format == Format::Shell { "#!/bin/sh\nset -eu\n".to_owned() } else { String::new() };
    text.extend(procedure.outcomes.iter().map(|outcome| shell::comment(&summary(outcome))));
    text.extend(procedure.notes.iter().map(|note| shell::comment(&format!("note: {note}"))));
    for (action, number) in procedure.actions.iter().zip(1..) {
        let heading = shell::comment(&format!(
            "{number}. {} {}: {}",
            action.verb,
            describe(&action.object),
            action.reason
        ));
        let document = manifest(action)?.map(|manifest| inert(&to_yaml(&manifest)));
        let command = match action.verb.as_str() {
            "wait" => shell.kubectl("rollout status", &action.object, &[&timeout]),
            verb => shell.kubectl(verb, &action.object, &["--ignore-not-found"]),
        };
        text += &match (document, format) {
            // Every line of a document has a colon or an indent, so none can end it early.
            (Some(document), Format::Shell) => {
                format!("\n{heading}{apply} <<'END'\n{document}END\n")
            }
            (None, Format::Shell) => format!("\n{heading}{command}\n"),
            (Some(document), _) => format!("---\n{heading}{document}"),
            (None, _) => format!("{heading}#    {command}\n"),
        };
    }
    Ok(text)
}

fn summary(outcome: &traffic::Outcome) -> String {
    let pods = |count: u32, side: &str| counted(count as usize, &format!("{side} pod"));
    let (name, stable) = (describe(&outcome.object), pods(outcome.stable_replicas, "stable"));
    let baseline = if outcome.baseline_replicas > 0 {
        format!(" and {}", pods(outcome.baseline_replicas, "baseline"))
    } else {
        String::new()
    };
    match outcome.canary_replicas {
        0 => format!("{name}: no canary, and {stable}"),
        count => format!(
            "{name}: {} of traffic goes to {}, beside {stable}{baseline}",
            percent(outcome.canary_percent),
            pods(count, "canary")
        ),
    }
}

fn manifest(action: &Action) -> Result<Option<Value>> {
    Ok(action.manifest.as_deref().map(serde_json::from_str).transpose()?)
}

#[derive(Serialize)]
struct Report<'a> {
    workloads: Vec<JsonWorkload<'a>>,
    actions: Vec<JsonAction<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonWorkload<'a> {
    object: JsonObject<'a>,
    canary_percent: f64,
    stable_replicas: u32,
    canary_replicas: u32,
    baseline_replicas: u32,
}

#[derive(Serialize)]
struct JsonAction<'a> {
    verb: &'a str,
    object: JsonObject<'a>,
    reason: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    manifest: Option<Value>,
}

fn json<'a>(procedure: &'a Procedure) -> Result<Report<'a>> {
    let workload = |outcome: &'a traffic::Outcome| JsonWorkload {
        object: (&outcome.object).into(),
        canary_percent: outcome.canary_percent,
        stable_replicas: outcome.stable_replicas,
        canary_replicas: outcome.canary_replicas,
        baseline_replicas: outcome.baseline_replicas,
    };
    let action = |action: &'a Action| {
        Ok(JsonAction {
            verb: &action.verb,
            object: (&action.object).into(),
            reason: &action.reason,
            manifest: manifest(action)?,
        })
    };
    Ok(Report {
        workloads: procedure.outcomes.iter().map(workload).collect(),
        actions: procedure.actions.iter().map(action).collect::<Result<_>>()?,
        notes: &procedure.notes,
    })
}
