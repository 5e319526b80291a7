//! Why a request to the API server failed, in words that say what to do.

use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the cluster has no kind `{kind}` in {}", missing_from(group))]
    NotServed { group: String, kind: String },

    #[error("{server} does not accept the credentials; log in again")]
    Unauthorized { server: String },

    /// The server's message names the user, the verb and the resource.
    #[error("no access: {0}")]
    Forbidden(String),

    #[error("the API server refused: {message}")]
    Refused { code: u16, message: String },

    #[error("cannot reach {server}: {cause}")]
    Unreachable { server: String, cause: String },

    #[error("{server} did not answer within {waited:?}")]
    Timeout { server: String, waited: Duration },
}

impl Error {
    pub(super) fn new(error: kube::Error, server: &str) -> Self {
        let server = server.to_owned();
        match error {
            kube::Error::Api(status) => match status.code {
                401 => Self::Unauthorized { server },
                403 => Self::Forbidden(status.message),
                code => Self::Refused { code, message: status.message },
            },
            // The outer layers only name the libraries that the error passed through.
            other => Self::Unreachable { server, cause: anyhow::Error::new(other).root_cause().to_string() },
        }
    }

    /// Whether the server answered with this HTTP status.
    pub fn has_code(&self, status: http::StatusCode) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == status.as_u16())
    }
}

fn missing_from(group: &str) -> String {
    match group {
        "" => "the core API group; check the spelling".to_owned(),
        _ if !group.contains('.') => format!("`{group}`; check the spelling"),
        _ => format!("`{group}`; install its CRD, or check the spelling"),
    }
}
