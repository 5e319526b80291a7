//! The built-in schemas, read in place from the table that `scripts/generate-schemas` writes.
//!
//! Rows are sorted by their first column, and tabs separate columns. A row `@group/Kind` lists the
//! versions of a kind. Any other names a struct and lists its fields, except the scalars that there
//! is nothing to say about; `*` stands for every undeclared field. A column is
//! `key type flags default`, where a type is one of:
//!
//! | type | meaning |
//! | --- | --- |
//! | `scalar`, `quantity`, `bytes`, `any` | no fields are known |
//! | `core.v1.Probe`, `tls#2` | a Go struct, or a struct of a CRD |
//! | `{}T` | a map |
//! | `!T` | an atomic struct or map |
//! | `[]T`, `[=]T`, `[port,protocol]T` | an atomic list, a set, a keyed list |

use serde_json::Value;

use super::{Format, ListType};
use crate::model::Kind;

const TABLE: &str = include_str!("built_in.tsv");

pub(super) const FROZEN: char = 'f';
pub(super) const NULLABLE: char = 'n';
const REQUIRED: char = 'q';
pub(super) const RETAINS_KEYS: char = 'r';
pub(super) const STATUS: char = 's';
/// The default counts in a list's key, and is not stored.
const UNWRITTEN: char = 'u';
pub(super) const OMITS_ZERO: char = 'z';

/// One column of the table, or a part of its type.
#[derive(Clone, Copy)]
pub(crate) struct Type {
    expression: &'static str,
    flags: &'static str,
    default: &'static str,
    /// The columns of the struct's row, if this is a struct.
    columns: Option<&'static str>,
    pub(super) is_native: bool,
}

impl Type {
    pub(super) fn object_meta() -> Self {
        Self::new("meta.v1.ObjectMeta", true)
    }

    /// A part of Argo Rollouts' kinds that their description leaves to this table, such as `podSpec`.
    pub(super) fn argo_part(name: &str) -> Option<Self> {
        Some(Self::from_column(find_column(row("argo#parts")?, name)?, false))
    }

    /// The versions of a custom kind seldom differ, so any of them stands in for an unknown one.
    pub(super) fn of_kind(kind: Kind, version: &str) -> Option<Self> {
        let versions = row(&format!("@{}/{}", kind.group, kind.name))?;
        let any_version = || versions.split('\t').next().map(|column| Self::from_column(column, false));
        let exact = find_column(versions, version).map(|column| Self::from_column(column, false));
        exact.or_else(|| any_version().filter(|root| !root.is_native))
    }

    fn new(expression: &'static str, in_native: bool) -> Self {
        let name = expression.trim_start_matches('!');
        let is_struct = name.contains(['.', '#']) && !name.starts_with(['[', '{']);
        let columns = if is_struct { row(name) } else { None };
        let is_native = if is_struct { !name.contains('#') } else { in_native && name != "any" };
        Self { expression, flags: "", default: "", columns, is_native }
    }

    fn from_column(column: &'static str, in_native: bool) -> Self {
        let [_, expression, flags, default] = split_column(column);
        Self { flags, default, ..Self::new(expression, in_native) }
    }

    pub(super) fn field(self, key: &str) -> Option<Self> {
        if let Some(columns) = self.columns {
            let column = find_column(columns, key).or_else(|| find_column(columns, "*"))?;
            return Some(Self::from_column(column, self.is_native));
        }
        let values = if self.is_untyped() { "any" } else { self.name().strip_prefix("{}")? };
        Some(Self::new(values, self.is_native))
    }

    pub(super) fn item(self) -> Option<Self> {
        let (_, item) = self.expression.strip_prefix('[')?.split_once(']')?;
        let flags = if self.has(RETAINS_KEYS) { self.flags } else { "" };
        Some(Self { flags, ..Self::new(item, self.is_native) })
    }

    pub(super) fn declares(self, key: &str) -> bool {
        self.columns.is_some_and(|columns| !columns.starts_with('*') || find_column(columns, key).is_some())
    }

    pub(super) fn list_type(self) -> ListType {
        match self.expression.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            None | Some(("", _)) => ListType::Atomic,
            Some(("=", _)) => ListType::Set,
            Some((keys, _)) => ListType::Keyed(keys.split(',').map(str::to_owned).collect()),
        }
    }

    pub(super) fn is_atomic_map(self) -> bool {
        self.expression.starts_with('!')
    }

    pub(super) fn is_untyped(self) -> bool {
        self.name() == "any"
    }

    pub(super) fn has(self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    pub(super) fn struct_name(self) -> Option<&'static str> {
        self.columns.map(|_| self.name())
    }

    pub(super) fn format(self) -> Option<Format> {
        match self.expression {
            "quantity" => Some(Format::Quantity),
            "bytes" => Some(Format::Base64),
            _ => None,
        }
    }

    pub(super) fn default(self) -> Option<Value> {
        parse_default(self.default)
    }

    pub(super) fn defaults(self) -> Vec<(&'static str, Value)> {
        let written = self.columns().filter(|[_, _, flags, _]| !flags.contains(UNWRITTEN));
        written.filter_map(|[key, .., default]| Some((key, parse_default(default)?))).collect()
    }

    pub(super) fn required(self) -> Vec<&'static str> {
        self.columns().filter(|[_, _, flags, _]| flags.contains(REQUIRED)).map(|[key, ..]| key).collect()
    }

    fn columns(self) -> impl Iterator<Item = [&'static str; 4]> {
        self.columns.unwrap_or_default().split('\t').map(split_column)
    }

    fn name(self) -> &'static str {
        self.expression.trim_start_matches('!')
    }
}

/// The key, type, flags and default.
fn split_column(column: &str) -> [&str; 4] {
    let mut parts = column.splitn(4, ' ');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

fn parse_default(json: &str) -> Option<Value> {
    if json.is_empty() { None } else { serde_json::from_str(json).ok() }
}

fn find_column(columns: &'static str, key: &str) -> Option<&'static str> {
    columns.split('\t').find(|column| column.split_once(' ').is_some_and(|(name, _)| name == key))
}

/// The columns of the row with that name, found by bisecting the text, which is ASCII.
fn row(name: &str) -> Option<&'static str> {
    let mut rows = TABLE;
    while !rows.is_empty() {
        let start = rows[..rows.len() / 2].rfind('\n').map_or(0, |newline| newline + 1);
        let (line, later) = rows[start..].split_once('\n')?;
        let (found, columns) = line.split_once('\t').unwrap_or((line, ""));
        rows = match found.cmp(name) {
            std::cmp::Ordering::Equal => return Some(columns),
            std::cmp::Ordering::Less => later,
            std::cmp::Ordering::Greater => &rows[..start],
        };
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_found_and_every_column_resolves() {
        assert!(TABLE.is_ascii());
        for line in TABLE.lines().skip(1) {
            let (name, columns) = line.split_once('\t').unwrap_or((line, ""));
            assert_eq!(row(name), Some(columns), "{name}");
            for column in columns.split_terminator('\t') {
                let mut part = Type::from_column(column, false);
                assert_eq!(part.default().is_none(), part.default.is_empty(), "{name}: {column}");
                while part.name().starts_with(['[', '{']) {
                    part = part.item().or_else(|| part.field("key")).unwrap();
                }
                let is_basic = ["scalar", "quantity", "bytes", "any"].contains(&part.name());
                assert!(is_basic || part.columns.is_some(), "{name}: {column}");
            }
        }
        assert_eq!(row("core.v1.Nothing"), None);
    }

    #[test]
    fn only_custom_kinds_lend_a_schema_to_other_versions() {
        assert!(Type::of_kind(Kind::TRAFFIC_SPLIT, "v1alpha1").is_some());
        assert!(Type::of_kind(Kind::HPA, "v2").is_some_and(|root| root.is_native));
        assert!(Type::of_kind(Kind::HPA, "v2beta1").is_none());
    }
}
