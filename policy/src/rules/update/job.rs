use super::JOB;
use super::pod::remove_node_affinity;
use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "update/job",
    severity: Severity::Error,
    summary: "An immutable field of a Job changes",
    why: "A Job's pod template and completion settings are immutable. There are two exceptions. A \
          suspended Job that has never started may change where its pods run. An indexed Job may change \
          `completions` together with `parallelism`.",
    bad: "
# The live Job runs migrate:1.
metadata: {name: migrate}
spec: {template: {spec: {containers: [{name: migrate, image: 'migrate:2'}]}}}
",
    good: "
metadata: {name: migrate-2}
spec: {template: {spec: {containers: [{name: migrate, image: 'migrate:2'}]}}}
",
    subjects: &[JOB],
    check,
};

const NEW_JOB: &str = "give the Job a new name for each release, or delete it before applying";
const FROZEN: &[&str] = &[
    "/spec/backoffLimitPerIndex",
    "/spec/completionMode",
    "/spec/managedBy",
    "/spec/podFailurePolicy",
    "/spec/successPolicy",
];
const SCHEDULING: &[&str] = &[
    "/metadata/annotations",
    "/metadata/labels",
    "/spec/nodeSelector",
    "/spec/schedulingGates",
    "/spec/tolerations",
];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    for field in FROZEN {
        update.forbid_change(cx, field, NEW_JOB);
    }

    if update.next("/spec/completionMode") != "Indexed" {
        update.forbid_change(cx, "/spec/completions", NEW_JOB);
    } else if update.next("/spec/completions") != update.next("/spec/parallelism") {
        let problem = "an indexed Job's `spec.completions` can change only to equal `spec.parallelism`";
        update.forbid_other_changes(cx, "/spec/completions", &|_| {}, problem, "set both to the same number");
    }

    if update.old("/spec/suspend") != true || update.live.at("status.startTime").exists() {
        return update.forbid_change(cx, "/spec/template", NEW_JOB);
    }
    let blank = |template: &mut Value| {
        for field in SCHEDULING {
            template.remove(field);
        }
        remove_node_affinity(template, "/spec/affinity");
    };
    let problem = "a suspended Job's template can change only its labels, annotations and scheduling";
    update.forbid_other_changes(cx, "/spec/template", &blank, problem, NEW_JOB);
}
