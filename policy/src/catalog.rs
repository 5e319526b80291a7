//! Describes the groups of opt-in rules.

use crate::api::catalog::Group;
use crate::rules::groups;

/// Every group of opt-in rules.
pub fn groups() -> Vec<Group> {
    let describe = |group: &groups::Group| Group {
        name: group.name.to_owned(),
        summary: group.summary.to_owned(),
        rules: group.rules.iter().map(|id| (*id).to_owned()).collect(),
    };
    groups::ALL.iter().map(describe).collect()
}
