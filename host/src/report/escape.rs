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

/// As [`plain`], keeping line breaks and tabs.
pub fn visible_lines(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(plain).collect::<Vec<_>>().join("\t");
    text.split('\n').map(|text| line(text.strip_suffix('\r').unwrap_or(text))).collect::<Vec<_>>().join("\n")
}

/// Text for a Markdown paragraph or table cell.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in plain(text).chars() {
        if "\\`*_[]<>|#~&!@$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Text for an XML attribute or element.
pub fn xml(text: &str) -> String {
    let text = plain(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
