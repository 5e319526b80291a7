//! Limits on one expansion, because a pull request can hold any ApplicationSet.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::Value;

pub(super) const MAX_APPLICATIONS: usize = 10_000;
/// The most bytes in one value that a template makes.
pub(super) const MAX_VALUE: usize = 4 << 20;
pub(super) const MAX_DEPTH: usize = 64;
/// What one value or one step costs, besides its text.
pub(super) const STEP: usize = 32;
const TOTAL: usize = 256 << 20;

pub(super) fn too_many() -> String {
    format!("the set generates more than {MAX_APPLICATIONS} Applications")
}

/// Checks a value's size before it is made.
pub(super) fn fits(bytes: usize) -> Result<(), String> {
    if bytes > MAX_VALUE { Err("a template's output is too large".into()) } else { Ok(()) }
}

/// The work that is left, in bytes made or read. Shared, because gotmpl's functions cannot borrow.
#[derive(Clone)]
pub(super) struct Budget(Arc<AtomicUsize>);

impl Budget {
    pub(super) fn new() -> Self {
        Self(Arc::new(AtomicUsize::new(TOTAL)))
    }

    pub(super) fn spend(&self, bytes: usize) -> Result<(), String> {
        let left = self.0.load(Relaxed).checked_sub(bytes).ok_or("the set takes too much work to expand")?;
        self.0.store(left, Relaxed);
        Ok(())
    }

    /// Pays for a copy of the value. Also checks its depth, so that other code may recurse into it.
    pub(super) fn spend_on(&self, value: &Value) -> Result<(), String> {
        self.spend_below(value, 0)
    }

    pub(super) fn spend_on_entries(&self, entries: &serde_json::Map<String, Value>) -> Result<(), String> {
        entries.iter().try_for_each(|(key, value)| self.spend(key.len()).and_then(|()| self.spend_on(value)))
    }

    fn spend_below(&self, value: &Value, depth: usize) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err("a value is nested too deeply".into());
        }
        self.spend(STEP + value.as_str().map_or(0, str::len))?;
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.spend_below(item, depth + 1)),
            Value::Object(entries) => entries.iter().try_for_each(|(key, value)| {
                self.spend(STEP + key.len())?;
                self.spend_below(value, depth + 1)
            }),
            _ => Ok(()),
        }
    }
}
