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

pub(super) fn is_invisible(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// JSON, or YAML with quoted strings, with the same value and nothing that a terminal or a CI log obeys.
pub fn inert(text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    for character in text.chars() {
        // Below U+007F, a serialiser has escaped all that is not layout.
        if character > '~' && is_invisible(character) || character == '#' && inert.ends_with('#') {
            inert += &format!("\\u{:04x}", u32::from(character));
        } else {
            inert.push(character);
        }
    }
    inert
}

/// Breaks the `::` with which a line, after its indentation, would be a command to GitHub Actions.
pub fn without_line_commands(text: &str) -> Cow<'_, str> {
    let is_command =
        |line: &str| anstream::adapter::strip_str(line).to_string().trim_start().starts_with("::");
    if !text.contains("::") {
        return text.into();
    }
    let broken = |line: &str| if is_command(line) { line.replacen("::", ":\\:", 1) } else { line.to_owned() };
    text.split_inclusive('\n').map(broken).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inert_json_keeps_its_value() {
        let value = serde_json::json!(["\u{9b}2J ###[error] \\##vso[a] \u{202e}"]);
        let inert = inert(&value.to_string());
        assert_eq!(plain(&inert), inert);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&inert).unwrap(), value);
    }

    #[test]
    fn no_line_starts_a_workflow_command() {
        let text = "a::b\n  ::error::x\n\u{1b}[2m ::stop-commands::y\n";
        assert_eq!(without_line_commands(text), "a::b\n  :\\:error::x\n\u{1b}[2m :\\:stop-commands::y\n");
    }
}
