//! `--format json`.

use rollguard_manifests::ObjectRef;
use rollguard_runtime::ObjectId;
use serde::Serialize;

use super::severity_name;
use crate::check::{Diagnostic, Place};

/// An object, as every command's JSON names one.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct JsonObject<'a> {
    api_version: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
}

impl<'a> JsonObject<'a> {
    /// Fills in the namespace if the object names none.
    pub fn or_in(self, default_namespace: Option<&'a str>) -> Self {
        Self { namespace: self.namespace.or(default_namespace), ..self }
    }
}

impl<'a> From<&'a ObjectId> for JsonObject<'a> {
    fn from(id: &'a ObjectId) -> Self {
        Self {
            api_version: &id.api_version,
            kind: &id.kind,
            namespace: id.namespace.as_deref(),
            name: &id.name,
        }
    }
}

impl<'a> From<&'a ObjectRef> for JsonObject<'a> {
    fn from(id: &'a ObjectRef) -> Self {
        Self {
            api_version: &id.api_version,
            kind: &id.kind,
            namespace: id.namespace.as_deref(),
            name: &id.name,
        }
    }
}

#[derive(Serialize)]
struct Report<'a> {
    findings: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    severity: &'a str,
    message: &'a str,
    help: &'a str,
    #[serde(flatten)]
    place: JsonPlace<'a>,
    related: Vec<JsonPlace<'a>>,
    fixable: bool,
}

#[derive(Serialize)]
struct JsonPlace<'a> {
    object: JsonObject<'a>,
    path: &'a str,
    label: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
}

pub fn json<'a>(diagnostics: &'a [Diagnostic], default_namespace: Option<&'a str>) -> impl Serialize {
    let place = |place: &'a Place| {
        let position = place.position();
        JsonPlace {
            object: JsonObject::from(&place.manifest.id).or_in(default_namespace),
            path: &place.path,
            label: &place.label,
            file: position.as_ref().map(|position| position.file.name.as_str()),
            line: position.as_ref().map(|position| position.line),
            column: position.map(|position| position.column),
        }
    };
    let finding = |diagnostic: &'a Diagnostic| JsonFinding {
        rule: &diagnostic.rule,
        severity: severity_name(diagnostic.severity),
        message: &diagnostic.message,
        help: &diagnostic.help,
        place: place(&diagnostic.place),
        related: diagnostic.related.iter().map(place).collect(),
        fixable: !diagnostic.fix.is_empty(),
    };
    Report { findings: diagnostics.iter().map(finding).collect() }
}
