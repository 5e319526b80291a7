use super::shared::{containers, repeats};
use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;

pub(super) const RULE: Rule = Rule {
    id: "rollout/invalid-pod-template",
    severity: Severity::Error,
    summary: "The pod template cannot make a ReplicaSet",
    why: "The controller holds the template to the rules of a ReplicaSet, which the CRD does not. This \
          covers containers, images, volume mounts and the settings that only a Job may have. It is not a \
          full validation of the pod.",
    bad: "
template:
  spec:
    restartPolicy: OnFailure
",
    good: "
template:
  spec:
    restartPolicy: Always
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let (spec, template) = (subject.spec(), subject.at("spec.template"));
    if Rollout(subject).workload_ref().is_some() || !spec.is_map() {
        return;
    }
    if !template.exists() && !has_slip(spec, "template") && !has_slip(spec, "workloadRef") {
        let help = "add `template`, or name a Deployment in `workloadRef`";
        cx.report(template, format!("there is no pod template, {REJECTED}"), help);
    }
    if !template.is_map() {
        return;
    }
    let pod = template.get("spec");
    if pod.get("containers").items().next().is_none() {
        cx.report(
            pod.get("containers"),
            format!("the pod has no containers, {REJECTED}"),
            "list one under `spec.containers`",
        );
    }
    let restart = pod.get("restartPolicy");
    if restart.text().is_some_and(|policy| policy != "Always") {
        cx.report(
            restart,
            format!("a Rollout's pods cannot have `restartPolicy: {restart}`, {REJECTED}"),
            "write `Always`",
        )
        .fix_by_setting(restart, "Always");
    }
    if let Some(deadline) = pod.get("activeDeadlineSeconds").present() {
        cx.report(
            deadline,
            format!("a Rollout's pods cannot have `activeDeadlineSeconds`, {REJECTED}"),
            "remove it",
        );
    }
    check_containers(template, cx);
}

fn check_containers(template: Node, cx: &mut Context) {
    let volumes =
        template.at("spec.volumes").items().filter_map(|volume| volume.get("name").str()).into_set();
    for container in containers(template) {
        for key in ["name", "image"].into_iter().filter(|key| container.get(key).text().is_none()) {
            cx.report(
                container.get(key),
                format!("the container has no `{key}`, {REJECTED}"),
                format!("set `{key}`"),
            );
        }
        for name in container.get("volumeMounts").items().map(|mount| mount.get("name")) {
            if name.text().is_some_and(|name| !volumes.contains(name)) {
                let help = "declare it under `volumes`; the controller checks before any webhook can add one";
                cx.report(name, format!("the pod has no volume `{name}`, {REJECTED}"), help);
            }
        }
    }
    for (first, again) in repeats(containers(template).map(|container| container.get("name"))) {
        cx.report(again, format!("two containers are called `{again}`, {REJECTED}"), "rename one")
            .related(first, "the first");
    }
}
