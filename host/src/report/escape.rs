//! Keeps users' text from acting as anything but text.

use std::borrow::Cow;

/// Text for one line of a terminal or a CI log.
///
/// Control characters and those that reorder text become visible escapes. So do the markers that
/// Azure Pipelines and GitHub Actions obey anywhere in a line.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_invisible) && !text.contains("##") {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_invisible(character) { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    without_log_commands(&shown).into()
}

/// Breaks the markers that start a command in the middle of a CI log's line.
pub fn without_log_commands(text: &str) -> String {
    text.replace("##vso[", "##vso\\[").replace("##[", "##\\[")
}

fn is_invisible(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
