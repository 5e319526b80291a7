//! `--format json`.

use rollguard_manifests::{Manifest, ObjectRef, Skip};
use rollguard_runtime::ObjectId;
use serde::Serialize;

use super::controllers::JsonController;
use super::severity_name;
use super::words::rendered;
use crate::check::{Diagnostic, Place, Report};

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
struct Findings<'a> {
    findings: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
pub struct JsonReport<'a, Release> {
    #[serde(flatten)]
    findings: Findings<'a>,
    releases: Vec<Release>,
    skipped: Vec<JsonSkip<'a>>,
    errors: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    controllers: Vec<JsonController<'a>>,
}

#[derive(Serialize)]
pub struct JsonRelease<'a> {
    object: JsonObject<'a>,
    by: Option<JsonObject<'a>>,
}

impl<'a> JsonRelease<'a> {
    pub fn new(manifest: &'a Manifest, default_namespace: Option<&'a str>) -> Self {
        let by = manifest.deployer().map(|deployer| JsonObject::from(&deployer.id));
        Self { object: JsonObject::from(&manifest.id).or_in(default_namespace), by }
    }
}

#[derive(Serialize)]
struct JsonSkip<'a> {
    path: &'a str,
    reason: &'a str,
    help: &'a str,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<&'a str>,
}

#[derive(Serialize)]
struct JsonPlace<'a> {
    #[serde(flatten)]
    object: JsonRelease<'a>,
    path: &'a str,
    label: &'a str,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rendered: Option<String>,
}

pub fn json<'a>(report: &'a Report, default_namespace: Option<&'a str>) -> impl Serialize {
    let releases = report.releases.iter().map(|release| JsonRelease::new(release, default_namespace));
    with_releases(report, releases.collect(), default_namespace)
}

pub fn with_releases<'a, Release>(
    report: &'a Report,
    releases: Vec<Release>,
    default_namespace: Option<&'a str>,
) -> JsonReport<'a, Release> {
    JsonReport {
        findings: listed(&report.diagnostics, default_namespace),
        releases,
        skipped: report
            .skipped
            .iter()
            .map(|Skip { path, reason, help, .. }| JsonSkip { path, reason, help })
            .collect(),
        errors: report.errors.iter().map(|error| format!("{error:#}")).collect(),
        controllers: report.controllers.iter().map(JsonController::from).collect(),
    }
}

/// The field `findings` alone.
pub fn findings(diagnostics: &[Diagnostic]) -> impl Serialize {
    listed(diagnostics, None)
}

fn listed<'a>(diagnostics: &'a [Diagnostic], default_namespace: Option<&'a str>) -> Findings<'a> {
    let place = |place: &'a Place| {
        let position = place.position().map(|position| position.on_disk());
        JsonPlace {
            object: JsonRelease::new(&place.manifest, default_namespace),
            path: &place.path,
            label: &place.label,
            line: position.as_ref().map(|(_, line, _)| *line),
            column: position.as_ref().map(|(.., column)| *column),
            file: position.map(|(file, ..)| file),
            rendered: place.manifest.target().and_then(|_| rendered(place)),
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
        since: diagnostic.since.as_deref(),
    };
    Findings { findings: diagnostics.iter().map(finding).collect() }
}
