//! Differences as JSON.

use anyhow::Result;
use rollguard::drift::{Caveat, Change, NonChange, Status};
use serde::Serialize;
use serde_json::Value;

use super::Compared;
use rollguard_engine::report::JsonObject;

#[derive(Serialize)]
pub struct Report<'a> {
    objects: Vec<Object<'a>>,
}

#[derive(Serialize)]
struct Object<'a> {
    object: JsonObject<'a>,
    file: Option<&'a str>,
    line: Option<usize>,
    status: &'static str,
    manager: Option<&'a str>,
    changes: Vec<JsonChange<'a>>,
    ignored: &'a [NonChange],
    caveats: &'a [Caveat],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonChange<'a> {
    path: &'a str,
    field: &'a str,
    live: Option<Value>,
    desired: Option<Value>,
    taken_from: &'a [String],
}

pub fn report<'a>(compared: &'a [Compared]) -> Result<Report<'a>> {
    Ok(Report { objects: compared.iter().map(object).collect::<Result<_>>()? })
}

fn object<'a>(Compared { manifest, comparison }: &'a Compared) -> Result<Object<'a>> {
    let position = manifest.locate("");
    Ok(Object {
        object: JsonObject::from(&comparison.object),
        file: position.as_ref().map(|position| position.file.name.as_str()),
        line: position.map(|position| position.line),
        status: match comparison.status {
            Status::InSync => "in-sync",
            Status::Changed => "changed",
            Status::Missing => "missing",
        },
        manager: comparison.manager.as_deref(),
        changes: comparison.changes.iter().map(change).collect::<Result<_>>()?,
        ignored: &comparison.ignored,
        caveats: &comparison.caveats,
    })
}

fn change(change: &Change) -> Result<JsonChange<'_>> {
    let parse = |json: &Option<String>| json.as_deref().map(serde_json::from_str).transpose();
    Ok(JsonChange {
        path: &change.path,
        field: &change.field,
        live: parse(&change.live)?,
        desired: parse(&change.desired)?,
        taken_from: &change.taken_from,
    })
}
