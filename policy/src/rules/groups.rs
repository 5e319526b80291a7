//! The rules that are off until they are asked for, and the setting `enable`.

use crate::api::InvalidInput;
use crate::wording::closest;

/// Opt-in rules that one name turns on.
pub(crate) struct Group {
    pub name: &'static str,
    pub summary: &'static str,
    pub rules: &'static [&'static str],
}

const PEDANTIC: &str = "pedantic";

pub(crate) const ALL: &[Group] = &[Group {
    name: PEDANTIC,
    summary: "Matters of taste: a good team may have chosen what these rules report",
    rules: &["capacity/weight-goes-back", "progress/auto-promotion-ignored", "progress/no-deadline-abort"],
}];

/// The group of an opt-in rule.
pub(super) fn of(rule: &str) -> Option<&'static Group> {
    ALL.iter().find(|group| group.rules.contains(&rule))
}

/// The groups, rules and families that have been turned on.
#[derive(Clone, Debug)]
pub(crate) struct Enabled<'a>(Vec<&'a str>);

impl<'a> Enabled<'a> {
    /// Refuses a name that turns on nothing, unless its family may be another policy's.
    pub fn parse(list: Option<&'a str>) -> Result<Self, InvalidInput> {
        let names = list.into_iter().flat_map(|list| list.split(',')).map(str::trim);
        let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        match names.iter().find(|name| is_mistaken(name)) {
            Some(name) => Err(unknown(name)),
            None => Ok(Self(names)),
        }
    }

    pub fn add(&mut self, rules: impl Iterator<Item = &'a str>) {
        self.0.extend(rules);
    }

    /// Whether a rule that always runs should also report what is a matter of taste.
    pub(super) fn is_pedantic(&self) -> bool {
        self.0.contains(&PEDANTIC)
    }

    /// Whether the rule with this id runs.
    pub(super) fn allows(&self, rule: &str) -> bool {
        of(rule).is_none_or(|group| self.0.iter().any(|name| *name == group.name || covers(name, rule)))
    }
}

/// Whether an id or a `family/*` stands for `rule`.
fn covers(name: &str, rule: &str) -> bool {
    name == rule || name.strip_suffix("/*").is_some_and(|named| Some(named) == family(rule))
}

fn family(rule: &str) -> Option<&str> {
    Some(rule.split_once('/')?.0)
}

fn is_mistaken(name: &str) -> bool {
    let Some(named) = family(name) else { return ALL.iter().all(|group| group.name != name) };
    super::all().any(|rule| family(rule.id) == Some(named)) && !super::all().any(|rule| covers(name, rule.id))
}

fn unknown(name: &str) -> InvalidInput {
    let known = ALL.iter().flat_map(|group| group.rules.iter().chain([&group.name])).copied();
    let hint = match closest(name, known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "give `pedantic`, a rule's id or `family/*`".to_owned(),
    };
    InvalidInput::new(format!("there is no group or rule `{name}` to enable; {hint}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::validate::Severity;

    const OPT_IN: &str = "progress/no-deadline-abort";

    #[test]
    fn every_opt_in_rule_exists_says_so_and_is_no_error() {
        for id in ALL.iter().flat_map(|group| group.rules) {
            let rule = crate::rules::all().find(|rule| rule.id == *id).expect(id).describe();
            assert!(rule.severity < Severity::Error && rule.explanation.contains("--enable "), "{id}");
        }
    }

    #[test]
    fn a_group_an_id_or_a_family_turns_a_rule_on() {
        let allows = |list, rule| Enabled::parse(Some(list)).unwrap().allows(rule);
        for list in ["pedantic", OPT_IN, "progress/*", "istio/*, pedantic,"] {
            assert!(allows(list, OPT_IN), "{list}");
        }
        for list in ["", "istio/*", "progress/deadline-too-short", "acme/owner"] {
            assert!(!allows(list, OPT_IN) && allows(list, "rollout/invalid-step"), "{list}");
        }
    }

    #[test]
    fn a_mistaken_name_is_refused() {
        let refusal = |list| Enabled::parse(Some(list)).unwrap_err().message;
        assert!(refusal("pedantik").ends_with("did you mean `pedantic`?"));
        assert!(refusal("progress/no-deadline-abrot").ends_with(&format!("`{OPT_IN}`?")));
        assert!(refusal("all").ends_with("`family/*`"));
    }
}
