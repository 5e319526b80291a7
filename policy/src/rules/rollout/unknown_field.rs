use super::shapes::for_each_struct;
use crate::rules::prelude::*;
use crate::rules::spelling::is_slip;
use crate::schema::argo;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "rollout/unknown-field",
    severity: Severity::Error,
    summary: "A field is misspelt, in the wrong place or unknown",
    why: "`kubectl apply` refuses the object. Clients that do not ask for strict validation, such as Helm, \
          let the API server drop the field, and the release goes ahead without it. Only a plain \
          misspelling is an error, since any other field may belong to a newer Argo Rollouts.",
    bad: "
steps:
  - setWieght: 20
",
    good: "
steps:
  - setWeight: 20
",
    subjects: argo::KINDS,
    check,
};

const EFFECT: &str = "so it is refused or silently dropped";

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for_each_struct(cx, |map, fields, cx| {
        let mut unused = None;
        for (key, field) in map.fields().filter(|(key, _)| argo::find(fields, key).is_none()) {
            let unused: &Vec<_> = unused.get_or_insert_with(|| {
                fields.iter().map(|field| field.name).filter(|name| map.find(name).is_none()).collect()
            });
            report(key, field, closest(key, unused.iter().copied()), cx);
        }
    });
}

fn report(key: &str, field: Node, resembled: Option<&str>, cx: &mut Context) {
    if let Some(meant) = resembled.filter(|meant| is_slip(key, meant)) {
        let report = cx.report(
            field,
            format!("`{key}` is not a known field, {EFFECT}"),
            format!("did you mean `{meant}`?"),
        );
        if field.parent().fields().filter(|(other, _)| is_slip(other, meant)).nth(1).is_none() {
            report.fix_by_renaming(field, meant);
        }
        return;
    }
    let (fault, help, severity) = match (nearest_home(key, field), resembled) {
        (Some(home), _) => (
            "does not belong here",
            format!("check the indentation: it goes under `{home}`"),
            Severity::Warning,
        ),
        (None, Some(meant)) => {
            ("is not a known field", format!("did you mean `{meant}`?"), Severity::Warning)
        }
        (None, None) => (
            "is not a known field",
            "remove it, or set `--argo-version` if a newer Argo Rollouts has it".to_owned(),
            if cx.knows_every_field() { Severity::Warning } else { Severity::Note },
        ),
    };
    let effect = if severity == Severity::Note { "so it was not checked" } else { EFFECT };
    cx.report(field, format!("`{key}` {fault}, {effect}"), help).severity(severity);
}

/// The dotted path of the map that does have such a field, if it is a few levels away at most.
fn nearest_home(key: &str, field: Node) -> Option<String> {
    const MOST_LEVELS: usize = 3;
    let pointer = field.parent().pointer();
    let here: Vec<_> = pointer.split('/').filter(|part| part.starts_with(char::is_alphabetic)).collect();
    let levels = |home: &[&str]| {
        let shared = home.iter().zip(&here).take_while(|(a, b)| a == b).count();
        // Among equals, a slip in indentation is likelier than a field in another branch.
        let branches = shared < home.len() && shared < here.len();
        home.len() + here.len() - 2 * shared + 2 * usize::from(branches)
    };
    let homes = argo::homes_of(field.object().kind(), key).into_iter().filter(|home| !home.is_empty());
    homes
        .min_by_key(|home| levels(home))
        .filter(|home| levels(home) <= MOST_LEVELS)
        .map(|home| home.join("."))
}
