//! The pods of one side, by name and with their cause.

use crate::model::{Node, Object};
use crate::progress::fields::revision_number;
use crate::progress::pod::Pod;
use crate::progress::pods::Pods;
use crate::progress::template::images;
use crate::progress::words::{in_brackets, troubles};
use crate::wording::counted;

const MOST_TROUBLES: usize = 4;
const MOST_NAMES: usize = 5;

/// A line for the side, and one for each kind of trouble. `holder` has its pod template.
pub(super) fn describe(pods: &Pods, holder: Object) -> Vec<String> {
    let holder = pods.replica_set.filter(|set| !images(*set).is_empty()).unwrap_or(holder);
    lines(pods, Some(holder))
}

pub(super) fn describe_stable(pods: &Pods) -> Vec<String> {
    lines(pods, pods.replica_set)
}

fn lines(pods: &Pods, holder: Option<Object>) -> Vec<String> {
    let revision = holder.and_then(revision_number).map(|number| format!("revision {number}"));
    let version: Vec<_> =
        revision.into_iter().chain(holder.into_iter().flat_map(images).map(str::to_owned)).collect();
    let tally = format!("{} of {} available", pods.available, counted(pods.wanted, "pod"));
    let mut lines = vec![tally + &in_brackets(Some(&version.join(", ")))];
    lines.extend(troubles(&pods.seen).take(MOST_TROUBLES).map(|(trouble, pods)| {
        let details: Vec<_> =
            trouble.detail.as_deref().into_iter().chain(trouble.container.and_then(complaint)).collect();
        format!("{}{}: {}", trouble.kind, in_brackets(Some(&details.join(": "))), names(&pods))
    }));
    let with = |is_so: fn(&Pod) -> bool| pods.seen.iter().copied().filter(is_so).collect::<Vec<_>>();
    let others = [
        ("not started", with(|pod| !pod.is_ready() && pod.trouble().is_none())),
        ("ready after restarts", with(|pod| pod.is_ready() && pod.restarts() > 0)),
    ];
    let others = others.into_iter().filter(|(_, pods)| !pods.is_empty());
    lines.extend(others.map(|(state, pods)| format!("{state}: {}", names(&pods))));
    lines
}

/// The kubelet's words on an image or a reference. Other messages can quote a command or its output.
fn complaint(container: Node<'_>) -> Option<&str> {
    let reason = container.at("state.waiting.reason").text()?;
    let is_harmless = reason.contains("Image") || reason == "CreateContainerConfigError";
    container.at("state.waiting.message").text().filter(|_| is_harmless)
}

fn names(pods: &[Pod]) -> String {
    let named = pods.iter().take(MOST_NAMES).map(|pod| match pod.restarts() {
        0 => pod.0.name().to_owned(),
        restarts => format!("{} ({})", pod.0.name(), counted(restarts, "restart")),
    });
    let rest =
        pods.len().checked_sub(MOST_NAMES).filter(|rest| *rest > 0).map(|rest| format!("and {rest} more"));
    named.chain(rest).collect::<Vec<_>>().join(", ")
}
