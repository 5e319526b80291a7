//! The admission webhook, and the routes that policy engines call.
//!
//! `listener` owns the sockets and `routes` speaks each protocol. Every route hands its objects to
//! `gate`, which asks the policy on one of the `workers`, in a sandbox of its own.

mod cache;
mod failure;
mod gate;
mod listener;
mod metrics;
mod options;
mod room;
mod routes;
mod tls;
mod verdict;
mod workers;
mod write;

use std::sync::Arc;

use anyhow::{Context, Result};
use rollguard_engine::check::Checker;
use rollguard_engine::config::Config;
use rollguard_runtime::{Limits, Policy};
use tokio::net::TcpListener;

pub use cache::{DEFAULT_KINDS, Source, WatchedKind};
pub use options::{Enforce, OnError, Options};
pub use tls::TlsFiles;

use self::cache::Cache;
use self::gate::Gate;
use self::listener::Listener;
use self::metrics::Metrics;
use self::routes::App;
use self::tls::Tls;
use self::workers::Workers;

/// Ample for the largest body that the server accepts.
const SANDBOX_BYTES: usize = 256 << 20;

/// Serves until the process gets SIGTERM or SIGINT. It logs through `tracing`, and starts threads of
/// its own, so call it outside an async runtime.
///
/// # Errors
///
/// If a policy, the TLS files or the kubeconfig cannot be used, or the address is taken.
pub fn run(config: &Config, options: Options) -> Result<()> {
    anyhow::ensure!(options.workers > 0, "the server needs at least one worker");
    let mut limits = Limits::default();
    limits.time = options.timeout;
    limits.memory_bytes = SANDBOX_BYTES;
    // One more for the cache, and one that loading the config leaves warm.
    limits.sandboxes = Some(u32::from(options.workers) + 2);
    let policy = Policy::with_limits(limits)?;
    let checker = Checker::on(policy.clone(), config, limits)?;

    let metrics = Arc::new(Metrics::new());
    let tls = options.tls.map(Tls::load).transpose()?;
    let fill = |source| Cache::fill(source, checker.isolated(policy.isolated()), &metrics);
    let gate = Gate {
        cache: options.source.map(fill).transpose()?,
        policy,
        checker,
        workers: Workers::start(options.workers, options.queue)?,
        metrics: metrics.clone(),
        enforce: options.enforce,
        on_error: options.on_error,
        timeout: options.timeout,
    };
    let app = Arc::new(App::new(gate, options.client_timeout, options.require_client_cert));

    // The workers do the heavy part, so few threads keep up with the sockets.
    let threads = usize::from(options.workers).div_ceil(2);
    tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?.block_on(
        async {
            let socket = TcpListener::bind(options.listen).await;
            let socket = socket.with_context(|| format!("cannot listen on {}", options.listen))?;
            let stop = listener::stop_signal(app.clone(), options.drain_delay)?;
            if let Some(tls) = &tls {
                tokio::spawn(tls.clone().follow_files(metrics));
            }
            tracing::info!(address = %socket.local_addr()?, tls = tls.is_some(), "listening");

            let listener = Listener {
                router: routes::router(app.clone()),
                app,
                tls,
                client_timeout: options.client_timeout,
                longest_request: options.client_timeout + options.timeout,
            };
            listener.serve(socket, stop).await;
            tracing::info!("stopped");
            Ok(())
        },
    )
}
