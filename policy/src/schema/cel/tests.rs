use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::Evaluator;

fn holds(rule: &str) -> Option<bool> {
    let old = json!({"size": 2, "zones": ["a"], "tier": "gold", "max-age": 1, "gone": true});
    let new = json!({"size": 3, "zones": ["a", "b"], "tier": "gold", "max-age": 1, "unset": null});
    Evaluator::new().holds(rule, &new, &old)
}

#[test]
fn decides_the_common_transition_rules() {
    for (rule, expected) in [
        ("self == oldSelf", false),
        ("oldSelf != self", true),
        ("self.tier == oldSelf.tier && self['tier'] != \"\"", true),
        ("self.size >= oldSelf.size", true),
        ("self.size > 2.5 && self.size - oldSelf.size <= 1", true),
        ("self.zones.size() <= size(oldSelf.zones)", false),
        ("oldSelf.zones.all(z, z in self.zones)", true),
        ("self.zones.all(z, oldSelf.zones.exists(o, o == z))", false),
        ("self.zones.filter(z, !(z in oldSelf.zones)) == ['b']", true),
        ("self.zones.exists_one(z, z == oldSelf.zones[0])", true),
        ("oldSelf.all(key, key in self)", false),
        ("self.tier.startsWith(oldSelf.tier)", true),
        ("!has(oldSelf.gone) || has(self.gone)", false),
        ("has(self.unset)", false),
        ("has(self.gone) ? self.gone == oldSelf.gone : oldSelf.tier in ['gold', 'silver']", true),
        ("self.gone == oldSelf.gone", false),
        ("self.gone || (self.max__dash__age == oldSelf.value().max__dash__age)", true),
        ("self.?max__dash__age.orValue(0) == oldSelf.?max__dash__age.orValue(2)", true),
        ("!oldSelf.hasValue() || oldSelf.absent.orValue(3) == self.size", true),
    ] {
        assert_eq!(holds(rule), Some(expected), "{rule}");
    }
}

#[test]
fn leaves_undecided_what_depends_on_the_schema_or_on_kubernetes() {
    for rule in [
        "self.tier > oldSelf.tier",
        "self.size / oldSelf.size > 1",
        "self.zones + oldSelf.zones == self.zones",
        "type(self.size) != type(oldSelf.size)",
        "quantity(self.tier).isLessThan(quantity(oldSelf.tier))",
        "self ==",
        "'é",
    ] {
        assert_eq!(holds(rule), None, "{rule}");
    }
}

#[test]
fn an_undecided_part_matters_only_if_it_could_decide_the_rule() {
    assert_eq!(holds("isURL(self.tier) || self.size > oldSelf.size"), Some(true));
    assert_eq!(holds("isURL(self.tier) && self.size < oldSelf.size"), Some(false));
    assert_eq!(holds("isURL(self.tier) || self.gone"), None);
    assert_eq!(holds("self.gone || isURL(self.tier)"), None);
}

#[test]
fn no_rule_runs_for_long_or_deep() {
    let list = Value::from_iter(0..2000);
    let doubling = format!("[self]{}.size() == 0", ".map(x, [x, x])".repeat(18));
    for rule in [
        "self.all(a, self.all(b, self.all(c, a + b + c >= 0)))",
        &doubling,
        &format!("{}self{} != oldSelf", "[".repeat(2000), "]".repeat(2000)),
        &format!("self{} == 1", ".a".repeat(50_000)),
        &format!("self{} == 1", ".a".repeat(2000)),
        &format!("oldSelf{}.hasValue()", ".optMap(x, x)".repeat(100)),
        &format!("{}1 == 0", "1 + ".repeat(400)),
    ] {
        assert_eq!(Evaluator::new().holds(rule, &list, &json!([])), None, "{rule}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn no_text_is_a_panic(
        rule in r#"(self|oldSelf|\.\??(size|zones|all\(x,|map\(x,|orValue\()|has\(|x|9223372036854775807|\\u|[-+*!?:,()\[\]{}'"\\é0.rb`]| in |==|&&){1,10}"#
    ) {
        holds(&rule);
    }
}
