//! A file's text, and places in it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::Result;

use super::encoding::read_text_as;
use super::lines::Lines;
use super::render::Job;
use super::syntax::tree::{NodeId, Shape, SyntaxError, Tree};
use super::syntax::{json, yaml};
use super::{Encoding, normalise};

/// The text that objects were read from.
#[derive(Debug, Default)]
pub struct SourceFile {
    /// What to call it in messages.
    pub name: String,
    /// Where it is, which decides what is near it. For rendered text this is the `Chart.yaml` or
    /// kustomization; for standard input it is empty.
    pub path: PathBuf,
    pub text: String,
    /// How the text is stored at `path`; `None` when it is a program's output.
    pub stored_as: Option<Encoding>,
    pub is_json: bool,
    /// What rendered it.
    pub(super) job: Option<Arc<Job>>,
    pub(super) documents: Vec<Document>,
    lines: OnceLock<Lines>,
    full_path: OnceLock<PathBuf>,
}

#[derive(Debug)]
pub(super) struct Document {
    pub span: Range<usize>,
    pub has_secret: bool,
    /// Parsed a second time, on demand: few documents ever have a place looked up.
    pub tree: OnceLock<Box<Tree>>,
}

/// A stretch of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Position<'a> {
    #[doc(hidden)]
    pub file: &'a SourceFile,
    #[doc(hidden)]
    pub span: Range<usize>,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// Where the field is in a renderer's output, if this is only the nearest line to edit.
    #[doc(hidden)]
    pub rendered: Option<Box<Position<'a>>>,
    /// Whether it was worked out from a renderer's output.
    #[doc(hidden)]
    pub is_traced: bool,
}

impl SourceFile {
    pub fn new(name: &str, text: String) -> Self {
        Self { name: name.to_owned(), text, ..Self::default() }
    }

    /// `path` is what the user knows it as.
    pub(super) fn open(full_path: &Path, path: &Path) -> Result<Self> {
        let (name, is_stdin) = (display_name(path), path == Path::new("-"));
        let (text, encoding) = read_text_as(if is_stdin { path } else { full_path }, &name)?;
        let file = Self { name, text, ..Self::default() };
        if is_stdin {
            return Ok(file);
        }
        Ok(Self {
            path: path.to_owned(),
            full_path: full_path.to_owned().into(),
            stored_as: Some(encoding),
            ..file
        })
    }

    pub(super) fn parse(&self, span: &Range<usize>) -> Result<Tree, SyntaxError> {
        self.parse_with(yaml::parse, span)
    }

    /// The same nodes as [`parse`](Self::parse) gives, sooner, with spans that are only good for errors.
    pub(super) fn skim(&self, span: &Range<usize>) -> Result<Tree, SyntaxError> {
        self.parse_with(yaml::skim, span)
    }

    fn parse_with(
        &self,
        yaml: fn(&str) -> Result<Tree, SyntaxError>,
        span: &Range<usize>,
    ) -> Result<Tree, SyntaxError> {
        let text = &self.text[span.clone()];
        let tree = if self.is_json { json::parse(text) } else { yaml(text) };
        tree.map_err(|error| SyntaxError { offset: error.offset + span.start, ..error })
    }

    pub(super) fn tree(&self, document: usize) -> &Tree {
        let Document { span, tree, .. } = &self.documents[document];
        tree.get_or_init(|| {
            Box::new(self.parse(span).or_else(|_| self.skim(span)).expect("it was skimmed once already"))
        })
    }

    /// Where the field at a JSON Pointer from `root` is written, or else its nearest ancestor that is.
    pub(super) fn locate(&self, document: usize, root: NodeId, pointer: &str) -> Option<Position<'_>> {
        let (tree, offset) = (self.tree(document), self.documents[document].span.start);
        let field = tree.descend(root, pointer).pop().or_else(|| tree.field(root, "kind"))?;
        let value = tree.span(field.value);
        let span = match field.key.map(|key| tree.span(key)) {
            // An alias's value is written above its key.
            Some(key) if tree.shape(field.value) == Shape::Scalar => key.start..value.end.max(key.end),
            Some(key) => key,
            None => value,
        };
        Some(self.position(offset + span.start..offset + span.end))
    }

    pub fn position(&self, span: Range<usize>) -> Position<'_> {
        let start = self.text.floor_char_boundary(span.start);
        let (line, column) = self.lines().locate(&self.text, start);
        Position {
            file: self,
            span: start..span.end.max(start),
            line,
            column,
            rendered: None,
            is_traced: false,
        }
    }

    /// The bytes of a line, without its ending.
    pub fn line(&self, number: usize) -> Range<usize> {
        let [start, next] = [number, number + 1].map(|line| self.lines().start(&self.text, line));
        start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len()
    }

    /// Whether any of these bytes are in a document that holds a Secret, and so must not be shown.
    pub fn is_secret(&self, span: &Range<usize>) -> bool {
        let first = self.documents.partition_point(|document| document.span.end <= span.start);
        let overlapping =
            self.documents[first..].iter().take_while(|document| document.span.start < span.end);
        { overlapping }.any(|document| document.has_secret)
    }

    /// The path from the root, however it was typed. Standard input is in the current folder.
    pub fn full_path(&self) -> &Path {
        static HERE: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());
        let path = if self.path.as_os_str().is_empty() { Path::new("-") } else { &self.path };
        self.full_path.get_or_init(|| normalise(&HERE.join(path)))
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text))
    }
}

impl Position<'_> {
    /// A file, line and column that an editor can open, which rendered text has not.
    pub fn on_disk(&self) -> (String, usize, usize) {
        let SourceFile { name, path, .. } = self.file;
        if self.is_rendered() { (display_name(path), 1, 1) } else { (name.clone(), self.line, self.column) }
    }

    #[doc(hidden)]
    pub fn is_rendered(&self) -> bool {
        self.file.job.is_some()
    }
}

/// `file:line:column`.
impl std::fmt::Display for Position<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file.name, self.line, self.column)
    }
}

pub(super) fn display_name(path: &Path) -> String {
    if path == Path::new("-") {
        return "<stdin>".to_owned();
    }
    let shown = path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path);
    shown.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
