use crate::rules::conformance::{self, REFUSED_OR_DROPPED, report_unknown};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/unknown-field",
    severity: Severity::Error,
    summary: "A field of a Canary is misspelt or at the wrong level",
    why: "An apply with strict validation is rejected. Any other apply drops the field, and Flagger uses \
          the default. With a misspelt `maxWeight`, the canary gets all traffic before promotion.\n\n\
          A field at the wrong level is a warning. A field that resembles no known one is a note, because \
          a newer Flagger may have it.",
    bad: "
analysis:
  maxweight: 50
",
    good: "
analysis:
  maxWeight: 50
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    let otherwise = (false, "remove it, unless your Flagger is newer and has it");
    report_unknown(&conformance::faults(cx), REFUSED_OR_DROPPED, otherwise, cx);
}
