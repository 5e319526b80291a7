//! A watch from its start to its end.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use rollguard_runtime::Setting;
use rollguard_runtime::progress::Verdict;

use crate::follower::Follower;
use crate::{Kind, Named, Observer};

/// How long a stopping watcher may spend on saving what it knows.
const FAREWELL: Duration = Duration::from_secs(5);

/// What to watch, and what to do about a stall. The default reports on the current namespace.
#[derive(Default)]
#[non_exhaustive]
pub struct Options {
    /// One workload to wait for. The watch ends when its release does.
    pub name: Option<Named>,
    /// With `name`, images that its pod template must have. Until it does, the watch waits.
    pub images: Vec<String>,
    /// With `name`, the revision number or pod hash to wait for.
    pub revision: Option<String>,
    /// With `name`, whether to end at a pause that waits for someone's approval.
    pub until_pause: bool,
    /// Instead of the kubeconfig context's.
    pub namespace: Option<String>,
    /// Whether to watch every namespace.
    pub all_namespaces: bool,
    /// A label selector for the workloads.
    pub selector: Option<String>,
    /// The one kind of workload to watch.
    pub kind: Option<Kind>,
    /// Instead of the current kubeconfig context.
    pub context: Option<String>,
    /// Whether to abort a Rollout that has stalled through the fault of its new version.
    pub abort: bool,
    /// Whether to write nothing to the cluster. It outranks `abort`.
    pub read_only: bool,
    /// When to give up.
    pub timeout: Option<Duration>,
    /// A file to add what is seen to, for `rollguard progress`.
    pub record: Option<PathBuf>,
}

impl Options {
    pub(crate) fn aborts(&self) -> bool {
        self.abort && !self.read_only
    }

    pub(crate) fn goal(&self) -> Vec<Setting> {
        let goal = [
            Setting::new("wanted-images", self.images.join(",")),
            Setting::new("wanted-revision", self.revision.clone().unwrap_or_default()),
            Setting::new("pass-at-pause", self.until_pause.to_string()),
        ];
        goal.into_iter().filter(|_| self.name.is_some()).collect()
    }
}

/// How a watch ended.
#[non_exhaustive]
pub struct Watched {
    /// Why.
    pub end: End,
    /// The last verdict on each release.
    pub verdicts: Vec<Verdict>,
    /// Whether the named release got as far as was asked for.
    pub passed: bool,
    /// The named release's last state, for `Policy::explain`.
    pub state: Option<String>,
}

/// Why a watch ended.
#[non_exhaustive]
pub enum End {
    /// The named release has passed, stalled or been aborted.
    Settled,
    /// The timeout ran out.
    TimedOut,
    /// It was told to stop.
    Stopped,
    /// It could not go on.
    Failed(anyhow::Error),
}

/// Follows releases until `stop`, the timeout, or the end of the named one. `None` if a watch of
/// many was stopped before it had read the cluster.
///
/// # Errors
///
/// If the cluster could not be read before the end.
pub async fn run(
    options: &Options,
    observer: &mut dyn Observer,
    stop: impl Future<Output = io::Result<()>>,
) -> Result<Option<Watched>> {
    let mut follower = None;
    let end = tokio::select! {
        result = async { follower.insert(Follower::start(options, observer).await?).follow().await } => {
            result.map_or_else(End::Failed, |()| End::Settled)
        }
        () = tokio::time::sleep(options.timeout.unwrap_or(Duration::MAX)) => End::TimedOut,
        signal = stop => signal.map(|()| End::Stopped)?,
    };
    let Some(mut follower) = follower.filter(Follower::has_listed) else {
        return match end {
            End::Failed(error) => Err(error),
            End::Stopped if options.name.is_none() => Ok(None),
            _ => bail!("stopped before the cluster had been read"),
        };
    };
    // State that is not saved by then only makes a later deadline.
    let _ = tokio::time::timeout(FAREWELL, follower.save_all()).await;
    let (passed, state) = follower.conclusion();
    let passed = passed && matches!(end, End::Settled);
    Ok(Some(Watched { end, passed, state, verdicts: follower.into_verdicts() }))
}
