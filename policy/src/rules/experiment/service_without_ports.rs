use crate::model::analysis::Experiment;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "experiment/service-without-ports",
    severity: Severity::Error,
    summary: "The pod's ports cannot make a valid Service for an experiment",
    why: "A template with a `weight` or a `service` gets a Service built from the containers' `ports`. \
          With no ports there is no Service, and the experiment gets no traffic. With several ports, each \
          needs a name, or the API server refuses the Service.",
    bad: "
# A template of the experiment has a weight.
containers:
  - name: checkout
",
    good: "
containers:
  - name: checkout
    ports: [{containerPort: 8080}]
",
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for experiment in Experiment::all(subject) {
        for template in experiment.templates() {
            let Some(wish) = template.get("weight").present().or(template.get("service").present()) else {
                continue;
            };
            let pods = if experiment.is_step() {
                cx.pod_template(Rollout(subject))
            } else {
                template.get("template").present()
            };
            let Some(containers) = pods.and_then(|pods| pods.at("spec.containers").present()) else {
                continue;
            };
            let ports = containers.items().flat_map(|container| container.get("ports").items());
            let name = template.get("name");
            match (ports.clone().count(), ports.clone().find(|port| port.get("name").text().is_none())) {
                (0, _) => cx
                    .report(
                        wish,
                        format!(
                            "the pods declare no ports, so template `{name}` gets no Service and no traffic"
                        ),
                        "list the port under the container's `ports`",
                    )
                    .related(containers, "no `ports` here")
                    // With no weight to deliver, the experiment still runs.
                    .severity(if wish.key() == Some("weight") { Severity::Error } else { Severity::Warning }),
                (2.., Some(unnamed)) => cx
                    .report(
                        wish,
                        format!(
                            "a container port has no name, so the Service of template `{name}` is refused"
                        ),
                        "name every container port",
                    )
                    .related(unnamed, "has no name"),
                _ => continue,
            };
        }
    }
}
