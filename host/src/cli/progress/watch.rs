//! `rollguard watch`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use rollguard::progress::Phase;
use rollguard::watch::{self, End, Kind, Named, Options};

use super::status::{Format, Status};
use super::why;
use crate::cli::{Outcome, output};

#[derive(clap::Args)]
#[command(after_help = "With a name it exits 0 when that release is complete, and 1 when it has stalled, \
                        been aborted or run out of --timeout. Without one it runs until it is stopped.")]
pub struct Args {
    /// A Rollout, deployment/NAME or canary/NAME to wait for
    #[arg(value_name = "NAME", conflicts_with_all = ["all_namespaces", "selector", "kind"])]
    name: Option<Named>,

    /// Wait until the pod template has this image, and watch only that version; may be repeated
    #[arg(long = "image", value_name = "IMAGE", requires = "name", value_parser = word)]
    images: Vec<String>,

    /// Wait for this revision number or pod hash, and watch only that version
    #[arg(long, requires = "name", value_parser = word)]
    revision: Option<String>,

    /// Also succeed at the first pause that waits for someone's approval
    #[arg(long, requires = "name")]
    until_pause: bool,

    /// The namespace to watch [default: the kubeconfig context's]
    #[arg(short, long)]
    namespace: Option<String>,

    /// Watch every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,

    /// Watch only the workloads with these labels, such as team=shop
    #[arg(short = 'l', long, value_name = "LABELS")]
    selector: Option<String>,

    /// Watch only one kind of workload
    #[arg(long, value_enum)]
    kind: Option<Kind>,

    /// The kubeconfig context to use instead of the current one
    #[arg(long, value_name = "NAME")]
    context: Option<String>,

    /// The kubeconfig file [default: KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    /// Abort a Rollout that has stalled through the fault of its new version
    #[arg(long)]
    abort: bool,

    /// Write nothing to the cluster: no Events, and no saved state
    #[arg(long, conflicts_with = "abort")]
    read_only: bool,

    /// Stop after this long, such as 90s or 1h30m
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    timeout: Option<Duration>,

    /// Add what is seen to this file, for `rollguard progress`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// How to print the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Outcome> {
    let is_gate = args.name.is_some();
    let mut options = Options::default();
    options.name = args.name;
    options.images = args.images;
    options.revision = args.revision;
    options.until_pause = args.until_pause;
    options.namespace = args.namespace;
    options.all_namespaces = args.all_namespaces;
    options.selector = args.selector;
    options.kind = args.kind;
    options.context = args.context;
    if let Some(path) = &args.kubeconfig {
        rollguard_engine::choose_kubeconfig(path);
    }
    options.abort = args.abort;
    options.read_only = args.read_only;
    options.timeout = args.timeout;
    options.record = args.record;

    let mut status = Status { format: args.format, is_gate, time: None };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let Some(watched) = runtime.block_on(watch::run(&options, &mut status, stop_signal()))? else {
        return Ok(Outcome::Clean);
    };
    let has_ended = matches!(watched.end, End::Settled | End::TimedOut);
    let unfinished = watched.verdicts.first().filter(|verdict| verdict.phase != Phase::Complete);
    let explained =
        unfinished.filter(|_| is_gate && has_ended && args.format != Format::JsonLines).and_then(|verdict| {
            let explained =
                why::after_gate(options.context.as_deref(), &verdict.object, watched.state.as_deref());
            explained
                .inspect_err(|error| output::note(&format!("cannot explain the release: {error:#}")))
                .ok()
        });
    status.conclude(&watched.verdicts, explained.as_ref())?;
    match watched.end {
        End::Failed(error) => Err(error),
        _ if !is_gate => Ok(Outcome::Clean),
        End::Settled => Ok(Outcome::found_if(!watched.passed)),
        End::TimedOut => {
            output::note("the release did not complete within --timeout");
            Ok(Outcome::Found)
        }
        _ => bail!("stopped before the release had ended"),
    }
}

#[cfg(unix)]
async fn stop_signal() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        result = tokio::signal::ctrl_c() => result,
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn stop_signal() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    Some(crate::cli::options::duration(text)?)
        .filter(|time| !time.is_zero())
        .ok_or("give a length of time above zero")
}

/// An empty variable in a pipeline must not turn into a gate that passes any version.
fn word(text: &str) -> Result<String, &'static str> {
    let is_word = !text.is_empty() && !text.contains(|letter: char| letter == ',' || letter.is_whitespace());
    is_word.then(|| text.to_owned()).ok_or("give one value, with no space or comma in it")
}
