//! Tells an unrendered Go template from a broken manifest.
//!
//! A template is skipped, so a doubt must go the other way. Manifests often hold templates for
//! other programs, in strings and comments.

use std::ops::Range;

use super::SourceFile;
use super::syntax::tree::SyntaxError;

const STARTS: [&str; 11] =
    [".", "$.", "/*", "if ", "include ", "range ", "with ", "template ", "define ", "toYaml ", "tpl "];
const HELM_MARKS: [&str; 6] = [".Values", ".Release", ".Chart", ".Capabilities", ".Files", ":="];

/// Where a document that has `problem` has an action that would explain it.
pub fn action_in(file: &SourceFile, document: Range<usize>, problem: &SyntaxError) -> Option<usize> {
    let text = &file.text[document.clone()];
    if !text.contains("{{") {
        return None;
    }
    // Prometheus's `{{ $value }}` is declared nowhere.
    let has_variables = text.contains(":=");
    let (mut start, mut block_indent) = (document.start, None);
    for line in text.split_inclusive('\n') {
        let span = start..start + line.len();
        start = span.end;
        let content = line.trim_start();
        let indent = line.len() - content.len();
        if content.is_empty() || block_indent.is_some_and(|outer| indent > outer) {
            continue;
        }
        let code = if content.starts_with('#') { "" } else { content.split(" #").next().unwrap_or_default() };
        block_indent = opens_block(code).then(|| indent + key_column(code));
        let Some((before, actions)) = code.split_once("{{") else { continue };
        let is_exposed = span.contains(&problem.offset) || starts_a_node(before);
        if is_exposed && actions.split("{{").any(|action| is_go_action(action, has_variables)) {
            return Some(span.start + indent + before.len());
        }
    }
    None
}

/// Whether the lines below are a `|` or `>` string.
fn opens_block(code: &str) -> bool {
    let head = code.trim_end().trim_end_matches(|c: char| c.is_ascii_digit() || "+-".contains(c));
    head.ends_with(" |") || head.ends_with(" >")
}

/// The text of `- key: |` is indented past its key, and that of `- |` past its dash.
fn key_column(code: &str) -> usize {
    if code.contains(':') { code.len() - code.trim_start_matches([' ', '-']).len() } else { 0 }
}

/// Whether what follows `before` on its line is a key, an item or a value, and so in no string.
fn starts_a_node(before: &str) -> bool {
    let rest = before.trim_start_matches([' ', '-']).trim_end();
    rest.is_empty() || rest.strip_suffix(':').is_some_and(|key| !key.contains([' ', '"', '\'']))
}

/// Argo's own `{{args.name}}` is not one.
fn is_go_action(action: &str, has_variables: bool) -> bool {
    let action = action.split("}}").next().unwrap_or_default();
    let words = action.trim_start_matches(['-', ' ']);
    action.starts_with("- ")
        || has_variables && words.starts_with('$')
        || STARTS.iter().any(|start| words.starts_with(start))
        || HELM_MARKS.iter().any(|name| words.contains(name))
}
