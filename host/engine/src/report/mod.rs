//! Findings in each output format.

mod clauses;
mod controllers;
mod escape;
mod json;
mod junit;
mod pipelines;
mod repeats;
mod sarif;
mod summary;
mod text;
mod words;
mod yaml;

use rollguard_runtime::ObjectId;
use rollguard_runtime::validate::Severity;

pub use clauses::{clauses, fault_and_reasons};
pub use controllers::controller_in_words;
pub use escape::{inert, markdown_text, plain, visible_lines, without_line_commands, xml};
pub use json::{JsonObject, JsonRelease, findings, json, with_releases};
pub use junit::junit;
pub use pipelines::{azure, github, gitlab};
pub use repeats::grouped;
pub use sarif::sarif;
pub use summary::{severities, skip_in_words, skips};
pub use text::{snippets, text};
pub use words::{deployed_by, on_disk, rendered, with_deployer};
pub use yaml::{to_yaml, yaml_scalar};

/// Such as `Rollout shop/checkout`.
pub fn describe(id: &ObjectId) -> String {
    match &id.namespace {
        Some(namespace) => format!("{} {namespace}/{}", id.kind, id.name),
        None => format!("{} {}", id.kind, id.name),
    }
}

pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Note => "note",
        Severity::Warning => "warning",
        Severity::Error => "error",
    }
}

/// "1 error", "2 errors".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
