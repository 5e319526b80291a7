use crate::model::rollout::REJECTED;
use crate::references::Needs;
use crate::routers::ambassador::MAPPING;
use crate::rules::kustomize;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "reference/not-found",
    severity: Severity::Error,
    summary: "A referenced object is not in the input, or not in the cluster",
    why: "Without `--cluster` this is a note: the rules that read the object could not run. \
          `--require-references` makes it an error.\n\n\
          With `--cluster`, an object that is in neither the files nor the cluster is an error. The \
          release cannot finish without it.\n\n\
          If equally near files hold different objects with that name, it also counts as not found.",
    bad: "
# No Service is called checkout-stable.
stableService: checkout-stable
",
    good: "
stableService: checkout-stable
---
kind: Service
metadata:
  name: checkout-stable
spec:
  ports: [{port: 80}]
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    if cx.settings.is_alone {
        return;
    }
    let needs = Needs::essential(subject, &cx.routers());
    let required: Vec<_> =
        needs.iter().filter_map(|need| Some((need.required_by?, need.target, need.target.name?))).collect();
    let stranded = kustomize::stranded(subject, cx);
    // Needs in a row that one field requires are alternatives, such as a kind with two API groups.
    for alternatives in required.chunk_by(|(a, ..), (b, ..)| a.is(*b)) {
        if alternatives.iter().any(|(_, target, name)| cx.find(target.kind, target.namespace, name).is_some())
        {
            continue;
        }
        let (field, target, name) = alternatives[0];
        if stranded.iter().any(|(named, _)| named.field.is(field)) {
            continue;
        }
        let place = target.namespace.0.map(|namespace| format!(" in namespace `{namespace}`"));
        let object = format!("{} `{name}`{}", target.kind.name, place.unwrap_or_default());
        let absent = &cx.settings.absent;
        if alternatives.iter().all(|(_, target, name)| absent.has(target.kind, target.namespace, name)) {
            let (outcome, severity) = outcome(field, target.kind, cx);
            let help = "create it, or correct the name";
            cx.report(field, format!("the cluster has no {object}, {outcome}"), help).severity(severity);
        } else {
            cx.report(
                field,
                format!("{object} was not found, so it was not checked"),
                "check the name; or add the object to the input, or use `--live` or `--cluster`",
            )
            .severity(Severity::Note);
        }
    }
}

/// What comes of `field` naming an object of `kind` that does not exist.
fn outcome(field: Node, kind: Kind, cx: &Context) -> (&'static str, Severity) {
    let subject = field.object();
    match subject.kind() {
        Kind::ROLLOUT if cx.settings.argo.is_some() && is_validated(field, kind) => {
            (REJECTED, Severity::Error)
        }
        Kind::HTTP_ROUTE | Kind::GRPC_ROUTE | Kind::TCP_ROUTE | Kind::TLS_ROUTE if !subject.is_live() => {
            // As Flagger does with its three Services.
            ("so requests for it will fail unless a controller creates it", Severity::Warning)
        }
        Kind::HTTP_ROUTE | Kind::GRPC_ROUTE | Kind::TCP_ROUTE | Kind::TLS_ROUTE => {
            ("so requests for it fail", Severity::Error)
        }
        _ => ("so a release cannot finish", Severity::Error),
    }
}

/// Whether Argo Rollouts looks for the object before it accepts the Rollout, and not only when it needs it.
fn is_validated(field: Node, kind: Kind) -> bool {
    match kind {
        Kind::SERVICE => field.key() != Some("rootService"),
        Kind::ANALYSIS_TEMPLATE | Kind::CLUSTER_ANALYSIS_TEMPLATE => {
            field.parent().parent().key() == Some("templates")
        }
        Kind::DEPLOYMENT | Kind::REPLICA_SET | Kind::POD_TEMPLATE | Kind::INGRESS | MAPPING => true,
        // Istio's and App Mesh's.
        _ => kind.name == Kind::VIRTUAL_SERVICE.name,
    }
}
