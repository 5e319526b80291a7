//! Why a call gave no answer.

use std::time::Duration;

use crate::InvalidInput;

/// Why a call gave no answer. After any of these the next call starts afresh and works.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The policy could not use its arguments.
    #[error("{}", .0.message)]
    InvalidInput(Box<InvalidInput>),

    /// The call ran for longer than [`Limits::time`](crate::Limits::time), which is given.
    #[error("the policy did not answer within {0:?}")]
    Timeout(Duration),

    /// The call needed more than [`Limits::memory_bytes`](crate::Limits::memory_bytes), which is given.
    #[error("the policy needed more than {} MiB of memory", .0 >> 20)]
    OutOfMemory(usize),

    /// The policy crashed, or its answer was malformed or too large.
    #[error("the policy failed: {0}")]
    Trap(String),

    /// The component could not be loaded or started.
    #[error("the policy could not be loaded: {0}")]
    Load(String),
}

impl From<InvalidInput> for Error {
    fn from(input: InvalidInput) -> Self {
        Self::InvalidInput(Box::new(input))
    }
}

impl Error {
    #[doc(hidden)]
    pub fn load(cause: wasmtime::Error) -> Self {
        Self::Load(format!("{cause:#}"))
    }
}
