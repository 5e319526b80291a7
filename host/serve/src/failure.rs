//! Why a request got no verdict.

use rollguard_runtime::Error;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("too many requests are waiting")]
    Overloaded,
    #[error("the policy did not answer in time")]
    Timeout,
    #[error("{0}")]
    OutOfMemory(String),
    #[error("{0}")]
    Trap(String),
    /// The only failure that is sure to happen again with the same object.
    #[error("{0}")]
    InvalidObject(String),
}

impl Failure {
    pub const CAUSES: [&str; 5] = ["overloaded", "timeout", "out-of-memory", "trap", "invalid-object"];

    /// For metrics and logs. Unlike the message, it cannot quote the object.
    pub fn cause(&self) -> &'static str {
        Self::CAUSES[match self {
            Self::Overloaded => 0,
            Self::Timeout => 1,
            Self::OutOfMemory(_) => 2,
            Self::Trap(_) => 3,
            Self::InvalidObject(_) => 4,
        }]
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        let message = format!("{error:#}");
        match error.downcast_ref() {
            Some(Error::Timeout(_)) => Self::Timeout,
            Some(Error::OutOfMemory(_)) => Self::OutOfMemory(message),
            Some(Error::InvalidInput(_)) => Self::InvalidObject(message),
            _ => Self::Trap(message),
        }
    }
}
