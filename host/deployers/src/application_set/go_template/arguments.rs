//! A template function's arguments, by position and type.

use gotmpl::Value;

use super::values::Map;
use crate::application_set::budget::Budget;

pub(super) type Outcome = Result<Value, String>;
pub(super) type Function = fn(Arguments) -> Outcome;

#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub(super) values: &'a [Value],
    pub(super) budget: &'a Budget,
}

impl<'a> Arguments<'a> {
    pub(super) fn any(self, index: usize) -> Result<&'a Value, String> {
        self.values.get(index).ok_or_else(|| "too few arguments".into())
    }

    pub(super) fn from(self, index: usize) -> &'a [Value] {
        self.values.get(index..).unwrap_or_default()
    }

    pub(super) fn text(self, index: usize) -> Result<&'a str, String> {
        self.any(index)?.as_str().ok_or_else(|| wrong_type(index, "string"))
    }

    pub(super) fn list(self, index: usize) -> Result<&'a [Value], String> {
        match self.any(index)? {
            Value::List(items) => Ok(items),
            _ => Err(wrong_type(index, "list")),
        }
    }

    /// A missing parameter counts as an empty mapping, as it does in Go.
    pub(super) fn map(self, index: usize) -> Result<&'a Map, String> {
        static EMPTY: Map = Map::new();
        match self.any(index)? {
            Value::Map(entries) => Ok(entries),
            Value::Nil => Ok(&EMPTY),
            _ => Err(wrong_type(index, "mapping")),
        }
    }

    /// Whatever is not a number counts as 0.
    pub(super) fn integer(self, index: usize) -> Result<i64, String> {
        Ok(match self.any(index)? {
            Value::Float(number) => *number as i64,
            Value::Bool(truth) => (*truth).into(),
            Value::String(text) => text.parse().unwrap_or(0),
            other => other.as_int().unwrap_or(0),
        })
    }

    pub(super) fn count(self, index: usize) -> Result<usize, String> {
        usize::try_from(self.integer(index)?).map_err(|_| "the count is negative".into())
    }

    /// Pays for work that grows with the product of two sizes.
    pub(super) fn spend_product(self, one: usize, other: usize) -> Result<(), String> {
        self.budget.spend(one.saturating_mul(other))
    }
}

fn wrong_type(index: usize, expected: &str) -> String {
    format!("argument {} is not a {expected}", index + 1)
}
