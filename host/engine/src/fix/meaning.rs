//! Confirms that edited text means what the edits asked for, and nothing else.

use std::collections::HashMap;
use std::sync::Arc;

use rollguard_manifests::Manifest;
use rollguard_runtime::validate::Edit;
use serde_json::Value;

pub fn is_as_intended(
    before: &[Arc<Manifest>],
    edits: &[&(Arc<Manifest>, Edit)],
    after: &[Arc<Manifest>],
) -> bool {
    let mut by_object = HashMap::<_, Vec<_>>::new();
    for (manifest, edit) in edits {
        by_object.entry(Arc::as_ptr(manifest)).or_default().push(edit);
    }
    let agrees = |(old, new): (&Arc<Manifest>, &Arc<Manifest>)| {
        let Some(edits) = by_object.get(&Arc::as_ptr(old)) else { return Some(old.json == new.json) };
        let mut intended: Value = serde_json::from_str(&old.json).ok()?;
        edits.iter().try_for_each(|edit| apply(&mut intended, edit))?;
        Some(intended == serde_json::from_str::<Value>(&new.json).ok()?)
    };
    before.len() == after.len() && before.iter().zip(after).all(|pair| agrees(pair) == Some(true))
}

/// The last key of a JSON Pointer, and the pointer to its parent.
pub fn split(pointer: &str) -> Option<(&str, String)> {
    let (parent, key) = pointer.rsplit_once('/')?;
    Some((parent, key.replace("~1", "/").replace("~0", "~")))
}

fn apply(object: &mut Value, edit: &Edit) -> Option<()> {
    let value = || serde_json::from_str::<Value>(&edit.value).ok();
    let (parent, key) = split(&edit.path)?;
    match (edit.operation.as_str(), object.pointer_mut(parent)?) {
        ("replace", Value::Object(fields)) => *fields.get_mut(&key)? = value()?,
        ("replace", Value::Array(items)) => *items.get_mut(key.parse::<usize>().ok()?)? = value()?,
        ("add", Value::Object(fields)) => return fields.insert(key, value()?).is_none().then_some(()),
        ("remove", Value::Object(fields)) => drop(fields.remove(&key)?),
        ("remove", Value::Array(items)) => {
            drop(items.remove(key.parse().ok().filter(|at| *at < items.len())?))
        }
        ("rename", Value::Object(fields)) => {
            let moved = fields.remove(&key)?;
            return fields.insert(value()?.as_str()?.to_owned(), moved).is_none().then_some(());
        }
        _ => return None,
    }
    Some(())
}
