//! A finding in words, for formats that show no snippet.

use crate::check::{Diagnostic, Place};
use rollguard_manifests::Manifest;

const LONGEST_QUOTE_CHARACTERS: usize = 200;

/// Such as `Rollout shop/checkout (deployed by Application checkout-prod)`.
pub fn with_deployer(manifest: &Manifest) -> String {
    deployed_by(manifest).map_or_else(|| manifest.to_string(), |by| format!("{manifest} ({by})"))
}

pub fn deployed_by(manifest: &Manifest) -> Option<String> {
    manifest.deployer().map(|deployer| format!("deployed by {} {}", deployer.id.kind, deployer.id.name))
}

pub fn headline(found: &Diagnostic) -> String {
    let rendered = rendered(&found.place).map(|line| format!(" (rendered as `{line}`)")).unwrap_or_default();
    format!("{}: {}{rendered}", with_deployer(&found.place.manifest), found.message)
}

/// The field as a renderer printed it, if the line to edit is not certain.
pub fn rendered(place: &Place) -> Option<String> {
    let position = place.position()?;
    let output = position.rendered.as_deref().or(Some(&position).filter(|position| position.is_rendered()))?;
    let line = Some(output.file.line(output.line)).filter(|line| !output.file.is_secret(line))?;
    Some(output.file.text[line].trim().chars().take(LONGEST_QUOTE_CHARACTERS).collect())
}

pub fn on_disk(found: &Diagnostic) -> Option<(String, usize, usize)> {
    found.place.position().map(|position| position.on_disk())
}
