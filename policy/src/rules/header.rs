//! Mistakes in `apiVersion` and `kind`.

use super::prelude::*;
use crate::wording::closest;

/// The kinds that one project serves.
pub(super) struct Api {
    pub api_version: &'static str,
    pub group: &'static str,
    /// The part of the group that no other project's has.
    pub stem: &'static str,
    pub kinds: &'static [&'static str],
}

impl Api {
    /// A quick test that every object with [`Self::mistakes`] passes, and every object of the group.
    pub fn may_be_meant_by(&self, Kind { group, name }: Kind) -> bool {
        group.contains(self.stem) || self.kind_in_any_case(name).is_some()
    }

    /// Each of `apiVersion` and `kind` that is wrong, with what was meant.
    pub fn mistakes<'a>(&self, object: Object<'a>) -> Vec<(Node<'a>, &'static str)> {
        // Nearly every object is right, and to look for a misspelling is slow.
        if object.api_version() == self.api_version && self.kinds.contains(&object.kind().name) {
            return Vec::new();
        }
        let Some(kind) = self.meant_kind(object.kind()) else { return Vec::new() };
        let fields = [("apiVersion", self.api_version), ("kind", kind)].into_iter();
        let fields = fields.map(|(key, meant)| (object.root().get(key), meant));
        fields.filter(|(field, meant)| field.str() != Some(meant)).collect()
    }

    /// Other projects have a Rollout, an Experiment or a Canary of their own, in their own groups.
    fn meant_kind(&self, Kind { group, name }: Kind) -> Option<&'static str> {
        let group = bare(group).to_ascii_lowercase();
        match group.as_str() {
            // Files that are no manifests have an `apiVersion: v1` too.
            "" => self.kinds.iter().copied().find(|kind| *kind == bare(name)),
            "apps" | "extensions" => self.kind_in_any_case(name),
            _ if group == self.group => closest(bare(name), self.kinds.iter().copied()),
            _ if group.contains(self.stem) || closest(&group, [self.group]).is_some() => {
                self.kind_in_any_case(name)
            }
            _ => None,
        }
    }

    fn kind_in_any_case(&self, name: &str) -> Option<&'static str> {
        let name = bare(name);
        self.kinds.iter().copied().find(|kind| kind.eq_ignore_ascii_case(name))
    }
}

/// What the API server says of an object with [`Api::mistakes`].
pub(super) fn refusal(object: Object) -> String {
    format!("there is no `{}` in `{}`, so the object is refused", object.kind().name, object.api_version())
}

/// Without the curly quotes or invisible characters that pasting leaves around a word.
fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_ascii_alphanumeric())
}
