use crate::model::analysis::Call;
use crate::rules::prelude::*;
use crate::rules::rollout::shared::{containers, gating_probes};

pub(super) const RULE: Rule = Rule {
    id: "progress/no-readiness-probe",
    severity: Severity::Warning,
    summary: "With no readiness probe, a broken version is promoted",
    why: "A pod with no probe is ready as soon as its process starts. A version that cannot serve passes \
          every step, gets all traffic, and never hits the progress deadline.\n\n\
          This is reported only if a container has a port, and the Rollout has no analysis, manual pause \
          or `minReadySeconds`.",
    bad: "
ports: [{containerPort: 8080}]
",
    good: "
ports: [{containerPort: 8080}]
readinessProbe:
  httpGet: {path: /ready, port: 8080}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let rollout = Rollout(subject);
    let Some(template) = cx.pod_template(rollout) else { return };
    if containers(template).flat_map(gating_probes).any(Node::exists)
        || !template.at("spec.readinessGates").is_empty()
        || has_other_gate(rollout)
    {
        return;
    }
    let Some(server) =
        template.at("spec.containers").items().find(|container| !container.get("ports").is_empty())
    else {
        return;
    };
    let name = server.get("name");
    let message = format!(
        "container `{name}` has no readiness probe, so a version that cannot serve is still promoted"
    );
    let help = "add a `readinessProbe`, or an analysis";
    match rollout.workload_ref() {
        Some((_, workload)) => cx.report(workload, message, help).related(name, "has no probe"),
        None => cx.report(name, message, help),
    };
}

fn has_other_gate(rollout: Rollout) -> bool {
    let spec = rollout.0.spec();
    let mut steps = rollout.canary().into_iter().flat_map(Canary::steps);
    spec.get("minReadySeconds").int() > Some(0)
        || spec.at("strategy.blueGreen.autoPromotionEnabled").bool() == Some(false)
        || steps.any(|step| {
            step.get("plugin").exists() || step.get("pause").exists() && !step.at("pause.duration").exists()
        })
        || !Call::all(rollout.0).is_empty()
}
