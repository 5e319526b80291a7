//! What the server has against a value, and the checks that several kinds share.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde_json::Value;

use super::Syntax;
use crate::model::Node;
use crate::schema::validator::{Fault, Problem};
use crate::wording::{closest, field_name, quoted_list};

pub(super) const PORTS: RangeInclusive<i64> = 1..=65_535;
pub(super) const NOT_NEGATIVE: RangeInclusive<i64> = 0..=i64::MAX;
pub(super) const POSITIVE: RangeInclusive<i64> = 1..=i64::MAX;

pub(crate) struct Objection<'a> {
    pub at: Node<'a>,
    /// What is wrong, without what comes of it.
    pub fault: String,
    pub help: String,
    /// Another field that has a part in it, with a label.
    pub other: Option<(Node<'a>, &'static str)>,
    /// The value that was plainly meant.
    pub fix: Option<Value>,
}

impl<'a> Objection<'a> {
    fn new(at: Node<'a>, fault: String, help: String) -> Self {
        Self { at, fault, help, other: None, fix: None }
    }

    /// The words for a value that has the right type and that its schema refuses all the same.
    pub fn by_schema(&Fault { at, ref problem, .. }: &Fault<'a>) -> Option<Self> {
        Some(match problem {
            Problem::NotAmong(choices) => {
                Self::not_among(at, &Vec::from_iter(choices.iter().map(String::as_str)))
            }
            Problem::Repeats(first) => Self::repeats(at, *first),
            Problem::Must(words) => {
                Self::new(at, format!("{} must {words}", field_name(at)), "change it".into())
            }
            Problem::Breaks(rule) => {
                Self::new(at, format!("{} breaks a rule of its CRD", field_name(at)), rule.clone())
            }
            _ => return None,
        })
    }

    fn not_among(at: Node<'a>, choices: &[&str]) -> Self {
        let (value, name) = (at.to_string(), field_name(at));
        let meant = closest(&value, choices.iter().copied());
        let help = meant.map_or_else(
            || format!("the choices are {}", quoted_list(choices)),
            |meant| format!("write `{meant}`"),
        );
        let fault =
            if value.is_empty() { format!("{name} is empty") } else { format!("{name} cannot be `{value}`") };
        let fix = meant.filter(|meant| meant.eq_ignore_ascii_case(&value)).map(Value::from);
        Self { fix, ..Self::new(at, fault, help) }
    }

    fn repeats(at: Node<'a>, first: Node<'a>) -> Self {
        let list = if at.index().is_some() { at.parent() } else { at.parent().parent() };
        let list = list.key().unwrap_or_default();
        let fault = match (at.index(), at.get("name").text()) {
            (None, _) => format!("two items of `{list}` have the {} `{at}`", field_name(at)),
            (Some(_), Some(name)) if first.get("name").text() == Some(name) => {
                format!("`{list}` has `{name}` twice")
            }
            (Some(_), _) => format!("this item of `{list}` repeats an earlier one"),
        };
        Self {
            other: Some((first, "the first")),
            ..Self::new(at, fault, "remove or change one of them".into())
        }
    }
}

/// Each check skips a value of the wrong type, which the schema reports.
#[derive(Default)]
pub(super) struct Objections<'a>(pub Vec<Objection<'a>>);

impl<'a> Objections<'a> {
    #[cold]
    pub fn add(
        &mut self,
        at: Node<'a>,
        fault: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Objection<'a> {
        self.0.push_mut(Objection::new(at, fault.into(), help.into()))
    }

    /// `map` needs a value at `key` that is not empty.
    pub fn require(&mut self, map: Node<'a>, key: &'a str) {
        let field = map.get(key);
        if !is_set(field) || field.is_list() && field.is_empty() {
            let state = if field.exists() { "empty" } else { "missing" };
            self.add(field, format!("the required field `{key}` is {state}"), format!("set `{key}`"));
        }
    }

    /// `field` may not be set `when`, which completes that sentence.
    pub fn forbid(&mut self, field: Node<'a>, when: &str) {
        if is_set(field) && !(field.is_list() && field.is_empty()) {
            self.add(field, format!("{} may not be set {when}", field_name(field)), "remove it");
        }
    }

    /// A string that is not empty must have this syntax.
    pub fn syntax(&mut self, field: Node<'a>, syntax: Syntax) {
        if let Some(text) = field.text() {
            self.text(field, text, syntax);
        }
    }

    /// As [`syntax`](Self::syntax), for a key or a part of the string.
    pub fn text(&mut self, field: Node<'a>, text: &str, syntax: Syntax) {
        if !syntax.allows(text) {
            let (noun, help) = syntax.in_words();
            self.add(field, format!("`{text}` is not a valid {noun}"), help);
        }
    }

    pub fn labels(&mut self, labels: Node<'a>) {
        for (key, label) in labels.fields() {
            self.text(label, key, Syntax::LabelKey);
            self.syntax(label, Syntax::LabelValue);
        }
    }

    pub fn range(&mut self, field: Node<'a>, range: RangeInclusive<i64>) {
        if let Some(number) = field.int().filter(|number| !range.contains(number)) {
            let help = match range.into_inner() {
                (least, i64::MAX) => format!("use {least} or more"),
                (least, most) => format!("use a number from {least} to {most}"),
            };
            self.add(field, format!("{} cannot be {number}", field_name(field)), help);
        }
    }

    /// As [`range`](Self::range), where zero means that the field is not set.
    pub fn range_if_set(&mut self, field: Node<'a>, range: RangeInclusive<i64>) {
        if field.int() != Some(0) {
            self.range(field, range);
        }
    }

    /// The number or the name of a port.
    pub fn port(&mut self, field: Node<'a>) {
        self.range(field, PORTS);
        match field.text().and_then(|text| text.parse::<u16>().ok()) {
            Some(number) => {
                let fault = format!("in quotes, `{number}` is a port name, which needs a letter");
                self.add(field, fault, "remove the quotes").fix = Some(number.into());
            }
            None => self.syntax(field, Syntax::PortName),
        }
    }

    pub fn choice(&mut self, field: Node<'a>, choices: &[&str]) {
        if field.text().is_some_and(|value| !choices.contains(&value)) {
            self.0.push(Objection::not_among(field, choices));
        }
    }

    /// No two of `fields` may be the same string or number.
    pub fn unique(&mut self, fields: impl Iterator<Item = Node<'a>> + Clone) {
        if fields.clone().nth(1).is_none() {
            return;
        }
        let mut seen = BTreeMap::new();
        for field in fields.filter(|field| field.text().is_some() || field.int().is_some()) {
            let first = *seen.entry((field.text(), field.int())).or_insert(field);
            if !first.is(field) {
                self.0.push(Objection::repeats(field, first));
            }
        }
    }

    /// `map` may have only one of `keys`. Returns whether it has any.
    pub fn at_most_one(&mut self, map: Node<'a>, keys: &[&'a str]) -> bool {
        let mut set = keys.iter().map(|key| map.get(key)).filter(|field| is_set(*field));
        let Some(first) = set.next() else { return false };
        if let Some(second) = set.next() {
            let fault = format!("{} and {} cannot both be set", field_name(first), field_name(second));
            self.add(second, fault, "remove one").other = Some((first, "also set"));
        }
        true
    }

    /// If `map` is there, it needs exactly one of `keys`.
    pub fn exactly_one(&mut self, map: Node<'a>, keys: &[&'a str]) {
        if map.is_map() && !self.at_most_one(map, keys) {
            self.add(map, format!("{} needs one of {}", field_name(map), quoted_list(keys)), "add one");
        }
    }

    /// A number of pods, or a percentage of them. Returns the number in it.
    pub fn pods_or_percent(&mut self, field: Node<'a>, most_percent: i64) -> Option<i64> {
        self.range(field, NOT_NEGATIVE);
        let Some(text) = field.str() else { return field.int() };
        let digits = text.strip_suffix('%').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
        let percent = digits.and_then(|digits| digits.parse().ok());
        match percent {
            None => {
                let fault = format!("{} is neither a number nor a percentage", field_name(field));
                self.add(field, fault, "write `1` with no quotes, or `25%`");
            }
            Some(percent) if percent > most_percent => {
                self.add(field, format!("{} cannot be {text}", field_name(field)), "use at most `100%`");
            }
            Some(_) => {}
        }
        percent
    }
}

/// Go cannot tell an empty string from a missing one.
pub(super) fn is_set(field: Node) -> bool {
    field.exists() && field.str() != Some("")
}
