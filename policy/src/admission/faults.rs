//! Tells the faults that a write adds from those that were there already.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::validate::{Finding, Severity};

pub(super) struct Fault {
    pub finding: Finding,
    /// For the finding that sums up those of a rule that are not listed, how many it stands for.
    pub unlisted: Option<usize>,
}

impl Fault {
    pub fn is_error(&self) -> bool {
        self.finding.severity == Severity::Error
    }

    pub fn place(&self) -> (&str, &str) {
        (&self.finding.rule, &self.finding.location.path)
    }

    pub fn involves(&self, object: u32) -> bool {
        std::iter::once(&self.finding.location)
            .chain(&self.finding.related)
            .any(|place| place.object == object)
    }

    fn count(&self) -> usize {
        self.unlisted.unwrap_or(1)
    }
}

/// Takes out of `now` the faults that were there `before`.
///
/// A fault's path and message both change when an item is put in ahead of it, so only a rule that
/// has more faults than before has a new one. The least familiar are taken to be the new ones.
pub(super) fn take_inherited(now: &mut Vec<Fault>, before: &[Fault]) -> Vec<Fault> {
    let mut allowance = BTreeMap::<_, usize>::new();
    let (mut messages, mut paths) = (BTreeSet::new(), BTreeSet::new());
    for fault in before {
        *allowance.entry((fault.finding.rule.clone(), fault.is_error())).or_default() += fault.count();
        messages.insert(fault.finding.message.as_str());
        paths.insert(fault.finding.location.path.as_str());
    }
    now.sort_by_key(|Fault { finding, unlisted }| {
        let is_strange = !messages.contains(finding.message.as_str());
        (
            is_strange && unlisted.is_none(),
            unlisted.is_some(),
            !paths.contains(finding.location.path.as_str()),
        )
    });

    let spend = |fault: &mut Fault| {
        let Some(left) = allowance.get_mut(&(fault.finding.rule.clone(), fault.is_error())) else {
            return false;
        };
        let added = fault.count().saturating_sub(*left);
        *left = left.saturating_sub(fault.count());
        if added > 0 && fault.unlisted.is_some() {
            fault.finding.message =
                format!("this write adds {added} to the many faults that this rule finds");
            fault.finding.help = "fix the old ones, then run `rollguard check` to list it".to_owned();
        }
        added == 0
    };
    now.extract_if(.., spend).collect()
}
