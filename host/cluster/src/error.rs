//! Why a request to the API server failed, in words that say what to do.

use std::time::Duration;

use kube::client::AuthError;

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
            other => Self::Unreachable { server, cause: cause_of(other) },
        }
    }

    /// Whether the server answered with this HTTP status.
    pub fn has_code(&self, status: http::StatusCode) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == status.as_u16())
    }
}

pub(super) fn cause_of(error: kube::Error) -> String {
    let error = anyhow::Error::new(error);
    // These quote what the plugin printed, which may be a token.
    let is_of_plugin = |cause: &(dyn std::error::Error + 'static)| {
        matches!(cause.downcast_ref(), Some(AuthError::AuthExecRun { .. } | AuthError::AuthExecParse(_)))
    };
    if error.chain().any(is_of_plugin) {
        return "the kubeconfig's credential plugin failed; `kubectl version` shows why".to_owned();
    }
    // The outer layers only name the libraries that the error passed through.
    error.root_cause().to_string()
}

fn missing_from(group: &str) -> String {
    match group {
        "" => "the core API group; check the spelling".to_owned(),
        _ if !group.contains('.') => format!("`{group}`; check the spelling"),
        _ => format!("`{group}`; install its CRD, or check the spelling"),
    }
}
