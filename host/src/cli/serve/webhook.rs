//! `rollguard serve`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use rollguard::serve::{self, Enforce, OnError, Options, Source, TlsFiles, WatchedKind};
use rollguard_serve::DEFAULT_KINDS;
use tracing::Level;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::cli::Outcome;
use crate::cli::options::{PolicyArgs, duration, read_live};

/// The API server waits no longer than this for any webhook.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(30);

/// Later lines are dropped.
const MOST_UNREAD_LINES: usize = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:8443")]
    listen: SocketAddr,

    /// Which errors deny a write; the other findings are warnings
    #[arg(long, value_enum, default_value_t)]
    enforce: Enforce,

    /// The answer when the policy traps, times out or is overloaded
    #[arg(long, value_enum, default_value_t)]
    on_error: OnError,

    /// The least severe lines to log; `debug` has one for every request
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    #[arg(value_parser = PossibleValuesParser::new(["warn", "info", "debug"]).try_map(|name| name.parse::<Level>()))]
    log_level: Level,

    #[command(flatten)]
    tls: TlsArgs,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    limits: LimitArgs,

    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "TLS")]
struct TlsArgs {
    /// The server's certificate chain in PEM, read again when it changes [default: plain HTTP]
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The certificate's private key in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// The authorities whose client certificates authenticate a caller
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    client_ca: Option<PathBuf>,

    /// Refuse a caller with no client certificate
    #[arg(long, requires = "client_ca")]
    require_client_cert: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Live state")]
struct SourceArgs {
    /// Watch the cluster of the pod, or of the current kubeconfig context
    #[arg(long)]
    cluster: bool,

    /// With --cluster, the kubeconfig context to use instead
    #[arg(long, value_name = "NAME", requires = "cluster")]
    context: Option<String>,

    /// With --cluster, the kubeconfig file [default: KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE", requires = "cluster")]
    kubeconfig: Option<PathBuf>,

    /// With --cluster, the kinds to watch [default: those that the built-in rules read]
    #[arg(long, value_name = "KIND.GROUP[/NAME]", value_delimiter = ',', requires = "cluster")]
    #[arg(default_values = DEFAULT_KINDS, hide_default_value = true)]
    kinds: Vec<WatchedKind>,

    /// Saved objects to use in place of a cluster's
    #[arg(long, value_name = "PATH", conflicts_with = "cluster")]
    live: Vec<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitArgs {
    /// The time for a verdict, with the wait for a worker
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = timeout)]
    timeout: Duration,

    /// The time for a client to start its first request, and to send each body
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = timeout)]
    client_timeout: Duration,

    /// How long to go on serving after SIGTERM
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = duration)]
    drain_delay: Duration,

    /// Requests to check at once [default: one for each core, from 2 to 8]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u16).range(1..=256))]
    workers: Option<u16>,

    /// Requests that may wait for a worker; more get the --on-error answer at once
    #[arg(long, value_name = "COUNT", default_value_t = 1024, value_parser = value_parser!(u16).range(1..))]
    queue: u16,
}

pub fn run(args: Args) -> Result<Outcome> {
    let Args { tls, limits, .. } = &args;
    let config = args.policy.config()?;
    let files = |(certificate, key)| TlsFiles { certificate, key, client_ca: tls.client_ca.clone() };
    let mut options = Options::default();
    options.listen = args.listen;
    options.tls = tls.tls_cert.clone().zip(tls.tls_key.clone()).map(files);
    options.require_client_cert = tls.require_client_cert;
    options.enforce = args.enforce;
    options.on_error = args.on_error;
    options.timeout = limits.timeout;
    options.client_timeout = limits.client_timeout;
    options.drain_delay = limits.drain_delay;
    options.workers = limits.workers.unwrap_or(options.workers);
    options.queue = limits.queue;
    options.source = args.source.open()?;
    let _last_lines = log_as_json(args.log_level);
    serve::run(&config, options).map(|()| Outcome::Clean)
}

impl SourceArgs {
    fn open(self) -> Result<Option<Source>> {
        if self.cluster {
            if let Some(path) = &self.kubeconfig {
                rollguard_engine::choose_kubeconfig(path);
            }
            return Ok(Some(Source::Cluster { context: self.context, kinds: self.kinds }));
        }
        if self.live.is_empty() {
            return Ok(None);
        }
        Ok(Some(Source::Saved(read_live(&self.live)?)))
    }
}

/// A thread of its own writes the lines, so that a reader that stalls delays no verdict.
fn log_as_json(level: Level) -> WorkerGuard {
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(MOST_UNREAD_LINES).finish(std::io::stderr());
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false);
    // The libraries stay silent: kube logs the body of a response that it cannot parse.
    let only_ours = Targets::new().with_target("rollguard_serve", level);
    let lines = lines.with_writer(writer).log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(only_ours).init();
    guard
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let is_in_range = |time: &Duration| !time.is_zero() && *time <= LONGEST_TIMEOUT;
    Some(duration(text)?).filter(is_in_range).ok_or("give a time above zero and of at most 30s")
}
