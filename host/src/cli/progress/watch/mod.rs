//! `rollguard watch`.

mod actions;
mod board;
mod follower;
mod saved;
mod sources;
mod status;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use rollguard::progress::Phase;

use self::follower::Follower;
use self::sources::{Kind, Named};
use self::status::Format;
use crate::cli::{Outcome, output};

/// How long a stopping watcher may spend on saving what it knows.
const FAREWELL: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(after_help = "With a name it exits 0 when that release is complete, and 1 when it has stalled, \
                        been aborted or run out of --timeout. Without one it runs until it is stopped.")]
pub struct Args {
    /// A Rollout, or deployment/NAME, to wait for
    #[arg(value_name = "NAME", conflicts_with_all = ["all_namespaces", "selector", "kind"])]
    name: Option<Named>,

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

    /// Abort a Rollout that has stalled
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

/// Why a watch ended.
enum End {
    Settled(Result<()>),
    TimedOut,
    Stopped,
}

pub fn run(args: Args) -> Result<Outcome> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(watch(&args))
}

async fn watch(args: &Args) -> Result<Outcome> {
    let mut follower = None;
    let end = tokio::select! {
        result = async { follower.insert(Follower::start(args).await?).follow().await } => End::Settled(result),
        () = tokio::time::sleep(args.timeout.unwrap_or(Duration::MAX)) => End::TimedOut,
        signal = stop_signal() => signal.map(|()| End::Stopped)?,
    };
    let Some(mut follower) = follower.filter(Follower::has_listed) else {
        return match end {
            End::Settled(Err(error)) => Err(error),
            End::Stopped if args.name.is_none() => Ok(Outcome::Clean),
            _ => bail!("stopped before the cluster had been read"),
        };
    };
    // State that is not saved by then only makes a later deadline.
    let _ = tokio::time::timeout(FAREWELL, follower.save_all()).await;
    let phase = follower.conclude()?;

    match (end, &args.name) {
        (End::Settled(Err(error)), _) => Err(error),
        (_, None) => Ok(Outcome::Clean),
        (End::Settled(Ok(())), Some(_)) => Ok(Outcome::found_if(phase != Some(Phase::Complete))),
        (End::TimedOut, Some(_)) => {
            output::note("the release did not complete within --timeout");
            Ok(Outcome::Found)
        }
        (End::Stopped, Some(_)) => bail!("stopped before the release had ended"),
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
