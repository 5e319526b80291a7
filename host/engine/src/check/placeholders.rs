//! Findings about a value that something fills in later. They say nothing of what is deployed.

use rollguard_manifests::{Skip, UNKNOWN};

use super::{Diagnostic, Place};

/// Takes such findings out of `diagnostics`, and names what was thereby not judged.
pub fn set_aside(diagnostics: &mut Vec<Diagnostic>) -> Vec<Skip> {
    // What gave the stand-in has said so already.
    diagnostics.retain(|found| !is_about(found, UNKNOWN));
    let skip = |Diagnostic { place, .. }: Diagnostic| {
        let file = place.position().map(|position| position.on_disk().0).unwrap_or_default();
        let reason =
            format!("{}: what depends on its placeholders or variables is not checked", place.manifest);
        Skip::new(file, reason, "fill them in, and pipe the result to `rollguard check -`")
    };
    // What a deployer applies is final, and so is what a cluster is asked to admit.
    let may_be_filled_in = |place: &Place| {
        place.manifest.deployer().is_none()
            && place.manifest.file().is_some_and(|file| !file.path.as_os_str().is_empty())
    };
    let mut skipped: Vec<_> = diagnostics
        .extract_if(.., |found| may_be_filled_in(&found.place) && has_placeholder(found))
        .map(skip)
        .collect();
    skipped.dedup();
    skipped
}

/// An object with a name such as `<app>` is there to be copied.
fn has_placeholder(found: &Diagnostic) -> bool {
    let name = &found.place.manifest.id.name;
    let is_wordy = name.chars().all(|letter| letter.is_alphanumeric() || "<>-_. ".contains(letter));
    is_about(found, "${") || is_wordy && name.split_once('<').is_some_and(|(_, rest)| rest.contains('>'))
}

fn is_about(found: &Diagnostic, mark: &str) -> bool {
    let mut places = std::iter::once(&found.place)
        .chain(&found.related)
        .filter(|place| place.manifest.json.contains(mark));
    places.any(|Place { manifest, path, .. }| {
        // Such as a selector, which is judged as a whole.
        let is_flat = |value: &&serde_json::Value| {
            value.as_object().map_or(value.is_string(), |map| map.values().all(|value| value.is_string()))
        };
        let value = manifest.value().pointer(path).filter(is_flat).map(ToString::to_string);
        found.message.contains(mark) || value.is_some_and(|value| value.contains(mark))
    })
}
