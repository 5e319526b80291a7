//! Turns edits of fields into the smallest edits of text.

use std::ops::Range;
use std::sync::Arc;

use rollguard_manifests::syntax::tree::{Field, NodeId, Shape};
use rollguard_manifests::{Layout, Manifest, SourceFile};
use rollguard_runtime::validate::Edit;
use serde_json::Value;

use super::meaning;
use crate::report::yaml_scalar;

/// Bytes of a file, and what to put in their place.
type Splice = (Range<usize>, String);

/// The edited `span`. `None` if an edit cannot be made or would delete a comment, or if two touch the same text.
pub fn edited_text(
    file: &SourceFile,
    span: &Range<usize>,
    edits: &[&(Arc<Manifest>, Edit)],
) -> Option<String> {
    let splices = edits.iter().map(|(manifest, edit)| Editor(manifest.layout()?).splice(edit));
    let mut splices = splices.collect::<Option<Vec<_>>>()?;
    splices.sort_by_key(|(range, _)| range.start);
    let (mut text, mut copied) = (String::with_capacity(span.len()), span.start);
    for (range, replacement) in &splices {
        if !file.is_json && comments(file.text.get(range.clone())?).count() > comments(replacement).count() {
            return None;
        }
        text.extend([file.text.get(copied..range.start)?, replacement]);
        copied = range.end;
    }
    Some(text + file.text.get(copied..span.end)?)
}

/// A `#` within quotes may pass for one, which does no harm.
fn comments(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let starts_one = |at: &usize| line[..*at].chars().next_back().is_none_or(char::is_whitespace);
        Some(&line[line.match_indices('#').map(|(at, _)| at).find(starts_one)?..])
    })
}

struct Editor<'a>(Layout<'a>);

impl Editor<'_> {
    fn splice(&self, edit: &Edit) -> Option<Splice> {
        let (parent_path, key) = meaning::split(&edit.path)?;
        let Layout { tree, root, .. } = self.0;
        let parent = tree.descend(root, parent_path).pop().map_or(root, |field| field.value);
        let field = tree.field(parent, &key);
        let value = || Some(self.spell(&serde_json::from_str(&edit.value).ok()?));
        match edit.operation.as_str() {
            "rename" => Some((self.span(field?.key?), value()?)),
            "replace" => self.nest(field?, &edit.value).or_else(|| Some(self.replace(field?, value()?))),
            "add" => self.add(parent, format!("{}: {}", self.spell(&key.into()), value()?)),
            "remove" => self.remove(parent, field?),
            _ => None,
        }
    }

    /// If the new value is the old block under one more key, indents the block and so keeps its comments.
    fn nest(&self, field: Field, new: &str) -> Option<Splice> {
        let new: serde_json::Map<String, Value> = serde_json::from_str(new).ok()?;
        let (key, inner) = new.iter().next().filter(|_| new.len() == 1 && !self.is_flow(field.value))?;
        let old: Value = serde_json::from_str(&self.0.tree.to_json(field.value)).ok()?;
        let start = Some(self.span(field.value).start).filter(|_| old == *inner && old.is_object())?;
        let (first, end) = (self.line_of(self.span(field.key?).start).end, self.end(field.value));
        let indented = self.0.file.text.get(first..end)?.replace('\n', "\n  ");
        let key = self.spell(&key.as_str().into());
        Some((first..end, format!("{}{}{key}:{indented}", self.line_ending(), self.margin(start))))
    }

    fn replace(&self, field: Field, value: String) -> Splice {
        let span = self.span(field.value).start..self.end(field.value);
        match field.key {
            // `key:` with nothing after it.
            Some(key) if span.is_empty() => {
                (self.span(key).end..self.span(key).end + 1, format!(": {value}"))
            }
            _ => (span, value),
        }
    }

    fn add(&self, map: NodeId, entry: String) -> Option<Splice> {
        let entries = self.0.tree.entries(map);
        let Some([first_key, _]) = entries.first() else {
            let inside = self.span(map).start + 1;
            return Some((inside..inside, entry));
        };
        let start = self.span(*first_key).start;
        let new_line = format!("{}{}", self.line_ending(), self.margin(start));
        if self.is_flow(map) {
            let gap = if self.line_of(start) == self.line_of(self.span(map).start) { " " } else { &new_line };
            return Some((start..start, format!("{entry},{gap}")));
        }
        // After the map's opening run of one-line entries, so that no comment is parted from its line.
        let is_one_line = |[key, value]: &&[NodeId; 2]| {
            self.0.tree.shape(*value) == Shape::Scalar
                && self.line_of(self.span(*key).start) == self.line_of(self.end(*value))
        };
        Some(match entries.iter().take_while(is_one_line).last() {
            Some([key, _]) => {
                let end = self.line_of(self.span(*key).start).end;
                (end..end, new_line + &entry)
            }
            None => (start..start, entry + &new_line),
        })
    }

    fn remove(&self, parent: NodeId, field: Field) -> Option<Splice> {
        let text = &self.0.file.text;
        let (start, end) = (self.span(field.key.unwrap_or(field.value)).start, self.end(field.value));
        if self.0.tree.entries(parent).len() == 1 && !self.is_flow(parent) {
            // A block with no lines would be null.
            return Some((start..end, "{}".to_owned()));
        }
        let next = text.len() - text.get(end..)?.trim_start().len();
        let range = if self.is_flow(parent) {
            match text[next..].strip_prefix(',') {
                Some(rest) => start..text.len() - rest.trim_start().len(),
                None => text[..start].trim_end().strip_suffix(',').map_or(start, str::len)..end,
            }
        } else if field.key.is_some() && !text[self.line_of(start).start..start].trim().is_empty() {
            // The first key of a list item: the next key moves up beside the dash.
            start..next
        } else {
            let lines =
                self.line_of(start).start..(self.line_of(end).end + self.line_ending().len()).min(text.len());
            let margin = &text[lines.start..start];
            let margin = &margin[..margin.len() - margin.trim_start().len()];
            let keep = |comment| format!("{margin}{comment}{}", self.line_ending());
            return Some((lines.clone(), comments(&text[lines]).map(keep).collect()));
        };
        Some((range, String::new()))
    }

    fn spell(&self, value: &Value) -> String {
        if self.0.file.is_json { value.to_string() } else { yaml_scalar(value) }
    }

    fn span(&self, node: NodeId) -> Range<usize> {
        let span = self.0.tree.span(node);
        span.start + self.0.offset..span.end + self.0.offset
    }

    /// Where a value's own text ends. A block's span runs on over the comments that follow it.
    fn end(&self, node: NodeId) -> usize {
        let tree = self.0.tree;
        match tree.items(node).last().or(tree.entries(node).as_flattened().last()) {
            Some(last) if !self.is_flow(node) => self.end(*last),
            _ => self.span(node).end,
        }
    }

    fn is_flow(&self, node: NodeId) -> bool {
        self.0.file.text[self.span(node).start..].starts_with(['{', '['])
    }

    fn line_of(&self, offset: usize) -> Range<usize> {
        self.0.file.line(self.0.file.position(offset..offset).line)
    }

    /// White space that reaches the column of `offset`.
    fn margin(&self, offset: usize) -> String {
        let before = &self.0.file.text[self.line_of(offset).start..offset];
        before.chars().map(|character| if character == '\t' { '\t' } else { ' ' }).collect()
    }

    fn line_ending(&self) -> &'static str {
        if self.0.file.text[self.0.file.line(1).end..].starts_with('\r') { "\r\n" } else { "\n" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "apiVersion: v1\nkind: Thing\n";

    /// The text after one edit, if it then means what was intended.
    fn edit(text: &str, operation: &str, path: &str, value: &str) -> Option<String> {
        let before = rollguard_manifests::parse("test", text.to_owned()).manifests;
        let edit = Edit { object: 0, operation: operation.into(), path: path.into(), value: value.into() };
        let edits = [&(before[0].clone(), edit)];
        let edited = edited_text(before[0].file()?, &(0..text.len()), &edits)?;
        let after = rollguard_manifests::parse("test", edited.clone()).manifests;
        meaning::is_as_intended(&before, &edits, &after).then_some(edited)
    }

    #[test]
    fn edits_keep_comments_and_style() {
        for (before, operation, path, value, after) in [
            ("a: 1d # long\n", "replace", "/a", r#""24h""#, "a: 24h # long\n"),
            ("a: '3' # why\n", "replace", "/a", "3", "a: 3 # why\n"),
            (
                "a:\n  # why\n  b: 1\nc: 2\n",
                "replace",
                "/a",
                r#"{"d":{"b":1}}"#,
                "a:\n  d:\n    # why\n    b: 1\nc: 2\n",
            ),
            ("a: 3\n", "replace", "/a", r#""3""#, "a: \"3\"\n"),
            ("a:\nb: 1\n", "replace", "/a", "{}", "a: {}\nb: 1\n"),
            ("a:\n  - é: 1 # x\n", "rename", "/a/0/é", r#""e""#, "a:\n  - e: 1 # x\n"),
            ("a:\n  b: 1 # x\n  c: {}\n", "add", "/a/d", "true", "a:\n  b: 1 # x\n  d: true\n  c: {}\n"),
            ("a:\n  - b: {}\n", "add", "/a/0/d", "1", "a:\n  - d: 1\n    b: {}\n"),
            ("a: {b: 1}\n", "add", "/a/d", "1", "a: {d: 1, b: 1}\n"),
            ("a: {}\n", "add", "/a/d", "1", "a: {d: 1}\n"),
            ("a:\n  b: [1]\n# about c\nc: 2\n", "remove", "/a", "", "# about c\nc: 2\n"),
            ("a:\n  - b: 1\n    c: 2\n", "remove", "/a/0/b", "", "a:\n  - c: 2\n"),
            ("a:\n  - b: 1\n  - c: 2\n", "remove", "/a/0", "", "a:\n  - c: 2\n"),
            ("a: [\n  # x\n] # y\nb: 1\n", "remove", "/a", "", "# x\n# y\nb: 1\n"),
            ("a:\n  b: 1\n", "remove", "/a/b", "", "a:\n  {}\n"),
            ("a: {b: 1, c: 2}\n", "remove", "/a/c", "", "a: {b: 1}\n"),
        ] {
            for ending in ["\n", "\r\n"] {
                let whole = |body| format!("{HEAD}{body}").replace('\n', ending);
                assert_eq!(edit(&whole(before), operation, path, value), Some(whole(after)));
            }
        }
    }

    #[test]
    fn json_stays_json() {
        let before = "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"Thing\"\n}";
        assert_eq!(edit(before, "add", "/a", r#""b""#), Some(before.replace("{\n", "{\n\t\"a\": \"b\",\n")));
    }

    #[test]
    fn an_edit_that_would_reach_further_is_refused() {
        assert_eq!(edit(&format!("{HEAD}a: &shared {{b: 1}}\nc: *shared\n"), "replace", "/c/b", "2"), None);
        assert_eq!(edit(&format!("{HEAD}a: [[1, # why\n  2], 3]\n"), "remove", "/a/0", ""), None);
        assert_eq!(edit(&format!("{HEAD}a: 1\nb: 2\n"), "rename", "/a", r#""b""#), None);
    }
}
