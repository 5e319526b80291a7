use crate::rules::conformance::{self, REFUSED_OR_DROPPED, report_unknown};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/unknown-field",
    severity: Severity::Error,
    summary: "A field of a Canary is misspelt or at the wrong level",
    why: "A strict apply is rejected. Any other drops the field, and Flagger uses the default: a misspelt \
          `maxWeight` sends the canary all traffic before it is promoted. A field at the wrong level is a \
          warning. One that resembles no known field gets a note, since a newer Flagger may have it.",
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
