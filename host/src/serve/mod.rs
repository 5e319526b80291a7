//! The admission webhook, and the routes that policy engines call.
//!
//! [`listener`] owns the sockets and [`routes`] speaks each protocol. Every route hands its objects
//! to [`gate`], which runs a [`review`] on one of the [`workers`], in a sandbox of its own.

mod cache;
mod failure;
mod gate;
mod listener;
mod metrics;
mod review;
mod routes;
mod tls;
mod verdict;
mod workers;
mod write;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::TcpListener;

pub use cache::{DEFAULT_KINDS, Source, WatchedKind};
pub use gate::OnError;
pub use review::Enforce;
pub use tls::TlsFiles;
pub use verdict::in_one_line;

use self::cache::Cache;
use self::gate::Gate;
use self::listener::Listener;
use self::metrics::Metrics;
use self::routes::App;
use self::tls::Tls;
use self::workers::Workers;
use crate::check::Checker;

pub struct Options {
    pub listen: SocketAddr,
    pub tls: Option<TlsFiles>,
    pub require_client_cert: bool,
    /// Where related objects come from. Without one, each object is judged alone.
    pub source: Option<Source>,
    pub enforce: Enforce,
    pub on_error: OnError,
    /// For a verdict, counted from when the request has been read.
    pub timeout: Duration,
    /// For a client to start its first request, and to send each body.
    pub client_timeout: Duration,
    /// How long to go on serving after SIGTERM.
    pub drain_delay: Duration,
    pub workers: u16,
    /// Requests that may wait for a worker.
    pub queue: u16,
}

/// Serves until the process is told to stop. `checker` needs a sandbox for each worker, and one more.
pub fn run(checker: Checker, options: Options) -> Result<()> {
    let metrics = Arc::new(Metrics::new());
    let tls = options.tls.map(Tls::load).transpose()?;
    let cache = options.source.map(|source| Cache::fill(source, checker.isolated(), &metrics)).transpose()?;
    let gate = Gate {
        checker,
        cache,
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
