//! YAML text to a tree, read as kubectl reads it.

mod simple;
mod tabs;

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError};
use memchr::memmem;

use super::limits::{DOCUMENTS, NESTING};
use super::scalar::{self, Typed};
use super::tree::{Builder, NodeId, Shape, SyntaxError, Tree, check_length, quote, too_deep};

/// The documents of a stream. Like kubectl, this cuts at `---` lines before parsing anything, so
/// that a broken document spoils no other. It stops soon after [`DOCUMENTS`].
pub fn split(text: &str) -> Vec<Range<usize>> {
    let is_separator =
        |rest: &str| rest.chars().next().is_none_or(char::is_whitespace) || rest.starts_with('#');
    let mut documents = Vec::new();
    let mut start = 0;
    for dashes in memmem::find_iter(text.as_bytes(), "---") {
        if documents.len() == DOCUMENTS {
            break;
        }
        if dashes > 0 && text.as_bytes()[dashes - 1] != b'\n' {
            continue;
        }
        // Directives belong to the document that follows them.
        if text[start..].starts_with('%') {
            start = text[dashes..].find('\n').map_or(text.len(), |newline| dashes + newline + 1);
        } else if is_separator(&text[dashes + 3..]) {
            documents.push(start..dashes);
            start = text.len() - text[dashes + 3..].trim_start_matches([' ', '\t']).len();
        }
    }
    documents.push(start..text.len());
    documents
}

/// As [`parse`], for a caller that does not need to know where containers and empty values end.
pub fn skim(text: &str) -> Result<Tree, SyntaxError> {
    simple::parse(text).map_or_else(|| parse(text), Ok)
}

/// Reads one of the documents that [`split`] found.
pub fn parse(text: &str) -> Result<Tree, SyntaxError> {
    // The parser takes a NUL for the end of the text, which would lose the rest.
    if let Some(offset) = text.find('\0') {
        return Err(SyntaxError::new(offset, "there is a NUL character; save the file as UTF-8"));
    }
    // kubectl does not split there, and silently drops every document but the first.
    if let Some(offset) = text.find('\r').and_then(|_| text.find("\r---")) {
        return Err(SyntaxError::new(offset, "lines end with a bare CR; save the file with LF or CRLF"));
    }
    let mut reader = Reader { builder: Builder::for_text(text), anchors: HashMap::new(), open: Vec::new() };
    let offset = |marker: &Marker| text.floor_char_boundary(marker.byte_offset().unwrap_or_default());
    let deepest = usize::from(NESTING) + 1;
    let options = granit_parser::options! { flow_nesting_limit: deepest, block_nesting_limit: deepest };
    let mut tabs = tabs::Tabs::of(text);
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| explain(&error, text, offset(error.marker())))?;
        if matches!(event, Event::DocumentEnd { .. }) {
            tabs.iter().try_for_each(|tabs| tabs.look_up_to(offset(&span.start)))?;
            break;
        }
        let span = offset(&span.start)..offset(&span.end);
        tabs.iter_mut().try_for_each(|tabs| tabs.take(&event, &span))?;
        reader.take(event, span)?;
    }
    Ok(reader.builder.tree)
}

fn explain(error: &ScanError, text: &str, offset: usize) -> SyntaxError {
    let line = &text[text[..offset].rfind('\n').map_or(0, |newline| newline + 1)..];
    if *error.kind() == ErrorKind::RecursionLimitExceeded {
        too_deep(offset)
    } else if line.trim_start_matches(' ').starts_with('\t') {
        // The parser's own words for this do not always mention the tab.
        SyntaxError::new(offset, "invalid YAML: this line is indented with a tab; use spaces")
    } else if text[..offset].rsplit('\n').take(2).any(|line| line.contains('\u{a0}')) {
        // Text copied from a web page has them, and they cannot be seen.
        let hint = "this line or the one before has a no-break space; use a normal space";
        SyntaxError::new(offset, format!("invalid YAML: {}; {hint}", error.info()))
    } else {
        SyntaxError::new(offset, format!("invalid YAML: {}", error.info()))
    }
}

struct Reader {
    builder: Builder,
    anchors: HashMap<usize, NodeId>,
    open: Vec<Container>,
}

struct Container {
    anchor: usize,
    /// Where the `<<` key is whose value comes next.
    merge_key: Option<usize>,
}

/// The parser's number for a value that has no anchor.
const NO_ANCHOR: usize = 0;

impl Reader {
    fn take(&mut self, event: Event, span: Range<usize>) -> Result<(), SyntaxError> {
        match event {
            Event::Scalar { value: text, style: ScalarStyle::Plain { .. }, .. }
                if text == "<<" && self.builder.expects_key() =>
            {
                let key = self.builder.scalar(span.clone(), |json| quote(&text, json));
                self.open.last_mut().into_iter().for_each(|map| map.merge_key = Some(span.start));
                key.map(drop)
            }
            Event::Scalar { value: text, style, anchor_id: anchor, tag, .. } => {
                let may_be_typed = match tag {
                    Some(tag) => matches!(tag.core_suffix(), Some("null" | "bool" | "int" | "float")),
                    None => matches!(style, ScalarStyle::Plain { .. }),
                };
                let id = add_scalar(&mut self.builder, &text, may_be_typed, span)?;
                self.completed(id, anchor)
            }
            Event::Alias { anchor_id: anchor, .. } => self.alias(anchor, span),
            Event::SequenceStart { anchor_id: anchor, .. } => self.start(Shape::List, anchor, span.start),
            Event::MappingStart { anchor_id: anchor, .. } => self.start(Shape::Map, anchor, span.start),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let id = self.builder.close(span.end)?;
                let anchor = self.open.pop().map_or(NO_ANCHOR, |container| container.anchor);
                self.completed(id, anchor)
            }
            _ => Ok(()),
        }
    }

    fn alias(&mut self, anchor: usize, span: Range<usize>) -> Result<(), SyntaxError> {
        let id = *self
            .anchors
            .get(&anchor)
            .ok_or_else(|| SyntaxError::new(span.start, "an alias contains itself"))?;
        if !self.builder.expects_key() {
            self.builder.repeat(id);
            return self.completed(id, NO_ANCHOR);
        }
        match self.builder.tree.scalar(id) {
            Some(string) if string.starts_with('"') => self.builder.repeat(id),
            Some(other) => {
                let key = format!("\"{other}\"");
                self.builder.scalar(span, |json| json.push_str(&key))?;
            }
            None => return Err(key_is_not_text(span.start)),
        }
        Ok(())
    }

    fn start(&mut self, shape: Shape, anchor: usize, offset: usize) -> Result<(), SyntaxError> {
        if self.builder.expects_key() {
            return Err(key_is_not_text(offset));
        }
        self.open.push(Container { anchor, merge_key: None });
        self.builder.open(shape, offset)
    }

    fn completed(&mut self, id: NodeId, anchor: usize) -> Result<(), SyntaxError> {
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, id);
        }
        match self.open.last_mut().and_then(|container| container.merge_key.take()) {
            Some(offset) => self.merge(id, offset),
            None => Ok(()),
        }
    }

    /// Replaces a `<<` entry with the entries of its maps. They override the keys above them, and
    /// an earlier map overrides a later one.
    fn merge(&mut self, value: NodeId, offset: usize) -> Result<(), SyntaxError> {
        let tree = &self.builder.tree;
        let maps = if tree.shape(value) == Shape::List { tree.items(value).to_vec() } else { vec![value] };
        if maps.iter().any(|map| tree.shape(*map) != Shape::Map) {
            return Err(SyntaxError::new(offset, "`<<` takes a map or a list of maps"));
        }
        self.builder.replace_last_entry(maps.into_iter().rev(), offset)
    }
}

fn add_scalar(
    builder: &mut Builder,
    text: &str,
    may_be_typed: bool,
    span: Range<usize>,
) -> Result<NodeId, SyntaxError> {
    check_length(text, span.start)?;
    let Some(typed) = may_be_typed.then(|| scalar::resolve(text)).flatten() else {
        return builder.scalar(span, |json| quote(text, json));
    };
    let is_key = builder.expects_key();
    match typed {
        Typed::Null if is_key => Err(SyntaxError::not_json(span.start, "a key is empty or null; quote it")),
        Typed::Float(value) if !value.is_finite() => Err(SyntaxError::not_json(
            span.start,
            "Kubernetes has no infinite or undefined numbers; quote it",
        )),
        _ if is_key => builder.scalar(span, |json| quote(&typed.to_string(), json)),
        _ => builder.scalar(span, |json| _ = write!(json, "{typed}")),
    }
}

fn key_is_not_text(offset: usize) -> SyntaxError {
    SyntaxError::not_json(offset, "a key is a map or a list; quote a value that starts with `{{`")
}

#[cfg(test)]
mod tests;
