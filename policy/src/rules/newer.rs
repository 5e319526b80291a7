//! How to report what only a release newer than the default accepts, when nothing names the one in use.

use crate::releases::ArgoVersion;

/// The message and help of the note. `what` is the subject of the sentence.
pub(super) fn needs(what: &str, since: ArgoVersion) -> (String, String) {
    (
        format!("{what} needs Argo Rollouts {since}; your version is not known"),
        "set `--argo-version`, or `argo-version` in `rollguard.toml`".to_owned(),
    )
}
