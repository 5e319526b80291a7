//! How the server runs.

use std::net::{Ipv4Addr, SocketAddr};
use std::thread;
use std::time::Duration;

use crate::{Source, TlsFiles};

/// How the server runs. The defaults are those of `rollguard serve`.
#[non_exhaustive]
pub struct Options {
    /// The address to listen on.
    pub listen: SocketAddr,
    /// Without these it speaks plain HTTP.
    pub tls: Option<TlsFiles>,
    /// Whether to judge nothing for a caller with no client certificate.
    pub require_client_cert: bool,
    /// Where related objects come from. Without one, each object is judged alone.
    pub source: Option<Source>,
    /// Which errors deny a write.
    pub enforce: Enforce,
    /// The answer when the policy traps, times out or is overloaded.
    pub on_error: OnError,
    /// For a verdict, counted from when the request has been read.
    pub timeout: Duration,
    /// For a client to start its first request, and to send each body.
    pub client_timeout: Duration,
    /// How long to go on serving after SIGTERM.
    pub drain_delay: Duration,
    /// Requests to judge at once; at least one.
    pub workers: u16,
    /// Requests that may wait for a worker.
    pub queue: u16,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8443).into(),
            tls: None,
            require_client_cert: false,
            source: None,
            enforce: Enforce::default(),
            on_error: OnError::default(),
            timeout: Duration::from_secs(3),
            client_timeout: Duration::from_secs(10),
            drain_delay: Duration::from_secs(5),
            workers: thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 8) as u16),
            queue: 1024,
        }
    }
}

/// Which errors deny a request.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Enforce {
    /// Deny nothing
    None,
    /// Deny errors that the object alone proves
    #[default]
    Object,
    /// Deny errors across objects too, so the order of writes matters
    All,
}

impl Enforce {
    pub(crate) fn as_setting(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Object => "object",
            Self::All => "all",
        }
    }
}

/// The answer to a request that could not be judged.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum OnError {
    /// Fail open, with a warning
    #[default]
    Allow,
    /// Fail closed
    Deny,
}
