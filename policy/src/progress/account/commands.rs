//! What to run next: first what shows more, then what acts.

use super::analysis::Runs;
use crate::api::progress::{Command, Phase};
use crate::model::{Kind, Object};
use crate::progress::blame::Sick;
use crate::progress::fields::revision_number;
use crate::progress::pods::Pods;
use crate::progress::release::flagger;
use crate::progress::standing::{Cause, Standing};
use crate::progress::wait::Wait;
use crate::progress::words::troubles;

struct List<'a> {
    namespace: Option<&'a str>,
    commands: Vec<Command>,
}

pub(super) fn next(standing: &Standing, runs: &Runs, is_misrouted: bool) -> Vec<Command> {
    let Standing { release, phase, .. } = *standing;
    let (workload, kind) = (release.workload, release.workload.kind().name.to_lowercase());
    let mut list = List { namespace: workload.namespace().0, commands: Vec::new() };
    let mut sides = [(Some(&release.pods), "new"), (release.stable.as_ref(), "stable")];
    sides.rotate_left((standing.sick == Sick::Stable).into());
    for (pods, side) in sides {
        pods.into_iter().for_each(|pods| list.look_at(pods, side));
    }
    for (kind, name) in runs.failed() {
        list.add("see every measurement", "kubectl describe", &[&kind.name.to_lowercase(), name]);
    }
    if standing.cause() == Some(Cause::Rejected) || is_misrouted {
        list.add("find what is wrong in the configuration", "rollguard check --cluster", &[]);
    }
    if matches!(phase, Phase::Stalled | Phase::Aborted) && list.commands.is_empty() {
        list.add("see its conditions and Events", "kubectl describe", &[&resource(workload)]);
    }
    match workload.kind() {
        _ if phase == Phase::Complete => {}
        Kind::ROLLOUT => list.act_on_rollout(standing, is_misrouted),
        Kind::DEPLOYMENT => list.act_on_deployment(standing),
        _ => list.act_on_canary(standing),
    }
    if matches!(phase, Phase::Progressing | Phase::Waiting) {
        list.add("wait for the end", "rollguard watch", &[&format!("{kind}/{}", workload.name())]);
    }
    list.commands
}

impl List<'_> {
    fn add(&mut self, purpose: &str, program: &str, arguments: &[&str]) {
        let namespace = self.namespace.into_iter().flat_map(|namespace| ["-n", namespace]);
        let words = program.split(' ').chain(arguments.iter().copied()).chain(namespace);
        self.commands
            .push(Command { purpose: purpose.to_owned(), words: words.map(str::to_owned).collect() });
    }

    /// One pod with the side's commonest trouble.
    fn look_at(&mut self, pods: &Pods, side: &str) {
        let commonest = troubles(&pods.seen).next().map(|(trouble, pods)| (pods[0], trouble.container));
        let unready = || Some((*pods.seen.iter().find(|pod| !pod.is_ready())?, None));
        let Some((pod, container)) = commonest.or_else(unready) else { return };
        let has_run =
            pod.restarts() > 0 || pod.0.at("status.phase").str() == Some("Running") && container.is_none();
        let has_exited = container.is_some_and(|container| container.at("state.terminated").exists());
        let has_crashed = container.is_some_and(|container| container.at("lastState.terminated").exists());
        if has_run || has_exited || has_crashed {
            let mut arguments = vec![pod.0.name()];
            match container.and_then(|container| container.get("name").text()) {
                Some(name) => arguments.extend(["-c", name]),
                None => arguments.push("--all-containers"),
            }
            arguments.extend((container.is_some() && !has_exited).then_some("--previous"));
            self.add(&format!("read the logs of a {side} pod"), "kubectl logs", &arguments);
        }
        if container.is_none() || !(has_run || has_exited || has_crashed) {
            self.add(&format!("see the Events of a {side} pod"), "kubectl describe pod", &[pod.0.name()]);
        }
    }

    fn act_on_rollout(&mut self, standing: &Standing, is_misrouted: bool) {
        let Standing { release, state, phase, sick, .. } = *standing;
        let name = release.workload.name();
        let is_paused = matches!(state.wait(release), Some(Wait::Pause { .. } | Wait::Suspended));
        let has_sound_stable = matches!(sick, Sick::New | Sick::Neither);
        if phase == Phase::Waiting && is_paused && !release.pods.is_short() && !is_misrouted {
            self.add("go on to the next step", "kubectl argo rollouts promote", &[name]);
        }
        if phase == Phase::Aborted {
            self.add("try the same version again", "kubectl argo rollouts retry rollout", &[name]);
        }
        if release.has_way_back() && has_sound_stable && phase != Phase::Progressing {
            self.add("send all traffic back to the stable version", "kubectl argo rollouts abort", &[name]);
        }
        let is_bad = phase == Phase::Aborted || phase == Phase::Stalled && sick == Sick::New;
        if is_bad
            && state.is_observed(release)
            && (!release.is_promoted || release.revision_number() > Some(1))
        {
            let revision = release.stable.as_ref().and_then(|stable| revision_number(stable.replica_set?));
            let flag = revision.map(|revision| format!("--to-revision={revision}"));
            let arguments: Vec<_> = [name].into_iter().chain(flag.as_deref()).collect();
            self.add("put the last pod template back in the spec", "kubectl argo rollouts undo", &arguments);
        }
    }

    fn act_on_deployment(&mut self, Standing { release, phase, sick, .. }: &Standing) {
        let deployment = resource(release.workload);
        if release.wait.is_some() {
            self.add("go on", "kubectl rollout resume", &[&deployment]);
        } else if *phase == Phase::Stalled && *sick == Sick::New && release.revision_number() != Some(1) {
            self.add("put the last pod template back in the spec", "kubectl rollout undo", &[&deployment]);
        }
    }

    fn act_on_canary(&mut self, Standing { release, phase, sick, .. }: &Standing) {
        let canary = release.workload;
        if matches!(release.wait, Some(Wait::Suspended)) {
            self.add(
                "go on",
                "kubectl patch",
                &[&resource(canary), "--type=merge", "-p", r#"{"spec":{"suspend":false}}"#],
            );
        }
        let Some((kind, [name, _])) = flagger::parts(canary) else { return };
        let target = format!("{}/{name}", kind.name.to_lowercase());
        if *phase == Phase::Aborted {
            self.add("try the same version again", "kubectl rollout restart", &[&target]);
        }
        if *phase == Phase::Aborted
            || *phase == Phase::Stalled && *sick == Sick::New && release.stable.is_some()
        {
            self.add("put the last pod template back in the spec", "kubectl rollout undo", &[&target]);
        }
    }
}

/// Other projects have a `Rollout` or a `Canary` too.
fn resource(object: Object) -> String {
    let kind = object.kind();
    match kind.group {
        "apps" => format!("{}/{}", kind.name.to_lowercase(), object.name()),
        group => format!("{}.{group}/{}", kind.name.to_lowercase(), object.name()),
    }
}
