use regex_syntax::ast;

use crate::routers::{InUse, Matching};
use crate::rules::prelude::*;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "routing/invalid-match",
    severity: Severity::Error,
    summary: "A header or mirror route has an invalid match",
    why: "Each match needs exactly one of `exact`, `prefix` and `regex`. ALB supports only `exact`. Argo \
          Rollouts rejects most invalid matches at once.\n\n\
          Istio refuses the rest when the step is reached, and the release stops there. Examples are a \
          mirror `percentage` above 100, and a pattern that is not RE2.",
    bad: "
- headerName: x-tester
  headerValue: {exact: 'yes', prefix: 'y'}
",
    good: "
- headerName: x-tester
  headerValue: {exact: 'yes'}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const REJECTED: &str = "the Rollout will be rejected";
const STOPS: &str = "the release will stop at this step";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let routers = cx.routers();
    let matching_by = |way| routers.iter().find(|router| router.matching() == way);
    let by_re2 = matching_by(Matching::Re2);
    for header in canary.steps_of("setHeaderRoute").flat_map(|step| step.get("match").items()) {
        let (name, value) = (header.get("headerName"), header.get("headerValue"));
        if name.str() == Some("") {
            cx.report(name, format!("`headerName` is empty, so {STOPS}"), "name the header to match");
        }
        if value.exists()
            && let Some(way) = string_match(value, REJECTED, by_re2, cx)
            && let Some(router) = matching_by(Matching::Wildcards)
            && way.key() != Some("exact")
        {
            cx.report(
                way,
                format!("{router} matches headers only by `exact`, so {REJECTED}"),
                format!("use `exact`; {router} reads `*` and `?` in it as wildcards"),
            );
        }
    }
    for mirror in canary.steps_of("setMirrorRoute") {
        for condition in mirror.get("match").items() {
            for value in ["method", "path"].into_iter().filter_map(|key| condition.get(key).present()) {
                string_match(value, REJECTED, by_re2, cx);
            }
            // An empty match on a header asks only that the header be there.
            for (_, value) in condition.get("headers").fields().filter(|(_, value)| !value.is_empty()) {
                string_match(value, STOPS, by_re2, cx);
            }
        }
        let percentage = mirror.get("percentage");
        if percentage.int().is_some_and(|percentage| !(0..=100).contains(&percentage)) {
            cx.report(
                percentage,
                format!("{percentage}% of requests cannot be mirrored, so {STOPS}"),
                "give a percentage from 0 to 100",
            );
        }
    }
}

/// The one way in which `value` matches. Reports it if it has none, or several.
fn string_match<'a>(
    value: Node<'a>,
    outcome: &str,
    by_re2: Option<&InUse>,
    cx: &mut Context,
) -> Option<Node<'a>> {
    let ways = Vec::from_iter(
        ["exact", "prefix", "regex"].into_iter().filter(|key| value.get(key).text().is_some()),
    );
    let [way] = ways[..] else {
        let found = if ways.is_empty() { "no text to compare with".to_owned() } else { quoted_list(ways) };
        cx.report(
            value,
            format!("this match has {found}, so {outcome}"),
            "give exactly one of `exact`, `prefix` and `regex`, as a string",
        );
        return None;
    };
    let field = value.get(way);
    if let Some(router) = by_re2
        && way == "regex"
        && field.text().is_some_and(is_not_re2)
    {
        cx.report(
            field,
            format!("{router} will refuse this pattern, so {STOPS}"),
            "use RE2 syntax; it has no look-around, and `.*` matches any text",
        );
    }
    Some(field)
}

/// Spots the usual mistakes: a shell wildcard, and Perl's look-around. The parser's other complaints
/// prove nothing, since RE2 accepts some of what it refuses.
fn is_not_re2(pattern: &str) -> bool {
    let looks_around = |error: ast::Error| *error.kind() == ast::ErrorKind::UnsupportedLookAround;
    pattern.starts_with(['*', '+', '?']) || ast::parse::Parser::new().parse(pattern).is_err_and(looks_around)
}

#[cfg(test)]
mod tests {
    use super::is_not_re2;

    #[test]
    fn only_certain_mistakes_count() {
        for pattern in ["*.example.com", "^(?!admin).*", r"\pL(?<=a)", r"\\(?=a)"] {
            assert!(is_not_re2(pattern), "{pattern}");
        }
        for pattern in [".*", r"\(?=a", "[(?=]", r"\Q(?=\E", "{id}", "(?<name>a)"] {
            assert!(!is_not_re2(pattern), "{pattern}");
        }
    }
}
