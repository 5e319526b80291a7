//! `rollguard weights`.

use anyhow::Result;
use rollguard::traffic::{Decision, Routing, Share};
use serde::Serialize;
use serde_json::Value;

use super::Wanted;
use super::shell::{self, Shell};
use crate::cli::options::{InputArgs, LiveArgs};
use crate::cli::{Outcome, output};
use rollguard_engine::report::{JsonObject, describe, plain};
use rollguard_engine::traffic::{Call, ROLLOUT, Topic};

#[derive(clap::Args)]
// Here `--set` is the weight.
#[command(mut_arg("chart-value", |flag| flag.long("set-value")))]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Print the JSON Patches that give the split to the routing objects
    #[arg(long)]
    patch: bool,

    /// Give the canary this weight instead of working one out
    #[arg(long, value_name = "WEIGHT")]
    set: Option<u32>,

    /// The Argo Rollouts release in use [default: that of the live state or of rollguard.toml, or 1.9]
    #[arg(long, value_name = "X.Y|none")]
    argo_version: Option<String>,

    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    live: LiveArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// With --patch, kubectl commands
    #[default]
    Text,
    Json,
}

struct Answer {
    decision: Decision,
    routing: Option<Routing>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let live = args.live.open()?;
    let shell = Shell::for_cluster_of(live.as_ref());
    let subjects = Wanted {
        input: &args.input,
        live,
        kinds: &[ROLLOUT],
        topic: Topic::Now,
        argo_version: args.argo_version.as_deref(),
        setting: ("canary-weight", args.set),
    };
    let (answers, outcome) = subjects.ask(|Call { policy, subject, related, settings }| {
        let decision = policy.weights(subject, related, settings)?;
        let routing =
            args.patch.then(|| policy.patches(subject, related, &decision.split, settings)).transpose()?;
        Ok(Answer { decision, routing })
    })?;
    match args.format {
        Format::Text => output::verbatim(
            &answers.iter().map(|answer| text(answer, &shell)).collect::<Vec<_>>().join("\n"),
        )?,
        Format::Json => output::json(&Report { rollouts: answers.iter().map(json).collect::<Result<_>>()? })?,
    }
    // A script that went on would leave some routes at the old weights.
    let skipped = answers.iter().flat_map(|Answer { decision, routing }| {
        let causes = routing.iter().flat_map(|routing| &routing.skipped);
        causes.map(|cause| anyhow::anyhow!("{}: {cause}", describe(&decision.object)))
    });
    Ok(outcome.max(output::failures(&skipped.collect::<Vec<_>>())))
}

fn text(Answer { decision, routing }: &Answer, shell: &Shell) -> String {
    let summary = summary(decision);
    let Some(routing) = routing else {
        return summary.iter().map(|line| format!("{}\n", plain(line))).collect();
    };
    let commands = routing.patches.iter().map(|patch| match patch.operations.as_str() {
        "[]" => shell::comment(&format!("{} already has this split", describe(&patch.object))),
        operations => {
            shell.kubectl(
                "patch",
                &patch.object,
                &["--type", "json", "-p", &rollguard_engine::report::inert(operations)],
            ) + "\n"
        }
    });
    summary.iter().map(|line| shell::comment(line)).chain(commands).collect()
}

fn summary(decision: &Decision) -> Vec<String> {
    let split = &decision.split;
    let weight = |weight: u32| {
        if split.max == 100 {
            format!("{weight:>3}%")
        } else {
            format!("{weight:>0$}/{1}", split.max.to_string().len(), split.max)
        }
    };
    let side = |name: &str, share: u32, pods: u32, service: &Option<String>| {
        let service = service.as_ref().map(|service| format!("  Service {service}")).unwrap_or_default();
        format!(
            "  {name:<10} {}  {pods:>3} {}{service}",
            weight(share),
            if pods == 1 { "pod " } else { "pods" }
        )
        .trim_end()
        .to_owned()
    };
    let mut lines = vec![
        format!("{}: {}", describe(&decision.object), decision.state),
        side("stable", split.stable, decision.stable_replicas, &decision.stable_service),
        side("canary", split.canary, decision.canary_replicas, &decision.canary_service),
    ];
    lines.extend(
        split
            .additional
            .iter()
            .map(|share| format!("  experiment {}            Service {}", weight(share.weight), share.name)),
    );
    lines.push(format!("  {}", decision.reason));
    if decision.scale_down_delay_seconds > 0 {
        lines.push(format!("  the canary keeps its pods for {}s first", decision.scale_down_delay_seconds));
    }
    lines
}

#[derive(Serialize)]
struct Report<'a> {
    rollouts: Vec<JsonRollout<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonRollout<'a> {
    object: JsonObject<'a>,
    canary: u32,
    stable: u32,
    additional: &'a [Share],
    max: u32,
    state: &'a str,
    reason: &'a str,
    canary_replicas: u32,
    stable_replicas: u32,
    scale_down_delay_seconds: u32,
    canary_service: Option<&'a str>,
    stable_service: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patches: Option<Vec<JsonPatch<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<&'a [String]>,
}

#[derive(Serialize)]
struct JsonPatch<'a> {
    object: JsonObject<'a>,
    patch: Value,
}

fn json(Answer { decision, routing }: &Answer) -> Result<JsonRollout<'_>> {
    let patches = routing.as_ref().map(|routing| {
        let patches = routing.patches.iter();
        patches
            .map(|patch| {
                Ok(JsonPatch {
                    object: (&patch.object).into(),
                    patch: serde_json::from_str(&patch.operations)?,
                })
            })
            .collect::<Result<_>>()
    });
    Ok(JsonRollout {
        object: (&decision.object).into(),
        canary: decision.split.canary,
        stable: decision.split.stable,
        additional: &decision.split.additional,
        max: decision.split.max,
        state: &decision.state,
        reason: &decision.reason,
        canary_replicas: decision.canary_replicas,
        stable_replicas: decision.stable_replicas,
        scale_down_delay_seconds: decision.scale_down_delay_seconds,
        canary_service: decision.canary_service.as_deref(),
        stable_service: decision.stable_service.as_deref(),
        patches: patches.transpose()?,
        skipped: routing.as_ref().map(|routing| routing.skipped.as_slice()),
    })
}
