use crate::model::{Named, pod_spec};
use crate::references;
use crate::rules::prelude::*;
use crate::settings::Rename;

pub(super) const RULE: Rule = Rule {
    id: "kustomize/stranded-reference",
    severity: Severity::Error,
    summary: "Kustomize renamed an object, and a release still uses the old name",
    why: "`namePrefix`, `nameSuffix` and a generator's hash rename objects. Kustomize updates references \
          only in kinds that it knows, and it does not know Rollouts or Canaries. The controller then \
          rejects the release, or its pods cannot start. A file in `configurations` tells kustomize which \
          fields hold names.\n\n\
          It is a warning if the pods start anyway, as with an `optional` reference or an image pull \
          secret.",
    bad: "
# Built with namePrefix: prod-, which renamed the Service to prod-checkout.
blueGreen:
  activeService: checkout
",
    good: "
# Built with `configurations: [references.yaml]` too, where that file has:
#   nameReference:
#     - kind: Service
#       fieldSpecs: [{kind: Rollout, path: spec/strategy/blueGreen/activeService}]
blueGreen:
  activeService: prod-checkout
",
    subjects: &[],
    check,
};

/// More places than this do not help a reader.
const MOST_RELATED: usize = 4;

/// The references of `subject` to an old name that no given object has.
pub(in crate::rules) fn stranded<'a>(subject: Object<'a>, cx: &Context<'a>) -> Vec<(Named<'a>, &'a Rename)> {
    let old = references::with_old_name(subject, &cx.settings.renames);
    let by_field = old.chunk_by(|(a, _), (b, _)| a.field.is(b.field));
    let missing =
        by_field.filter(|kinds| kinds.iter().all(|(named, _)| cx.given.find_named(*named).is_none()));
    missing.map(|kinds| kinds[0]).collect()
}

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let mut stranded = stranded(subject, cx);
    stranded.sort_by_key(|(named, rename)| (&rename.kind, &rename.from, pod_spec::is_optional(named.field)));
    for uses in stranded.chunk_by(|(_, a), (_, b)| std::ptr::eq(*a, *b)) {
        let (Named { field, .. }, rename @ Rename { kind, from, to }) = uses[0];
        let message =
            format!("{subject} still uses the old name of {kind} `{from}`; kustomize renamed it to `{to}`");
        let fields = uses.iter().map(|(named, _)| named.field);
        let mut report = cx.report(field, message, help(subject, rename, fields.clone()));
        if pod_spec::is_optional(field) {
            report = report.severity(Severity::Warning).label("pods are created without it");
        }
        fields.skip(1).take(MOST_RELATED).fold(report, |report, other| report.related(other, "also here"));
    }
}

fn help<'a>(subject: Object, rename: &Rename, fields: impl Iterator<Item = Node<'a>> + Clone) -> String {
    // Such as `checkout.shop`.
    if fields.clone().any(|field| field.str() != Some(&rename.from)) {
        return format!("write `{}` here with a patch; kustomize updates only a bare name", rename.to);
    }
    let spec = |path| format!("{{kind: {}, path: {path}}}", subject.kind().name);
    let specs: Vec<_> = fields.map(field_spec_path).into_set().into_iter().map(spec).collect();
    format!(
        "add a file with `nameReference: [{{kind: {}, fieldSpecs: [{}]}}]` to the kustomization's `configurations`",
        rename.kind,
        specs.join(", ")
    )
}

/// Kustomize's paths have no indexes: they pass through every item of a list.
fn field_spec_path(field: Node) -> String {
    let way =
        std::iter::successors(Some(field), |node| Some(node.parent()).filter(|parent| !parent.is(*node)));
    let mut keys: Vec<_> = way.filter_map(Node::key).map(|key| key.replace('/', "\\/")).collect();
    keys.reverse();
    keys.join("/")
}
