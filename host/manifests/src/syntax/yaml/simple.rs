//! A short cut for the plain ASCII block style that most manifests are written in.
//!
//! It is several times quicker than the full parser, and gives up at anything that it is not sure
//! of: anchors, tags, escapes, values of several lines, and every mistake. What it does read has the
//! same nodes as the full parser gives, which a test and a fuzz target hold it to.

use std::ops::Range;

use super::super::tree::{Builder, Shape, Tree};
use super::add_scalar;

/// Keeps the recursion shallow.
const MOST_LEVELS: usize = 64;

/// YAML has a limit of 1024 on a key and the space after it.
const LONGEST_KEY: usize = 512;

/// Only the spans of scalars and the starts of containers are exact.
pub fn parse(text: &str) -> Option<Tree> {
    // Without an early exit this compiles to vector instructions.
    if !text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~' | b'\n')) {
        return None;
    }
    let mut reader = Reader { text, at: 0, column: None, builder: Builder::for_text(text) };
    reader.skip_empty_lines();
    reader.block(0)?;
    reader.column.is_none().then_some(reader.builder.tree)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// Of the key or `-` that is next; `None` at the end.
    column: Option<usize>,
    builder: Builder,
}

/// A scalar on one line.
struct Scalar {
    span: Range<usize>,
    is_quoted: bool,
}

impl Reader<'_> {
    fn block(&mut self, level: usize) -> Option<()> {
        let (column, is_list) = (self.column.filter(|_| level < MOST_LEVELS)?, self.is_at(b'-'));
        self.builder.open(if is_list { Shape::List } else { Shape::Map }, self.at).ok()?;
        // A list may be in the same column as the keys of its map.
        while self.column == Some(column) && (!is_list || self.is_at(b'-')) {
            if is_list { self.item(column, level)? } else { self.entry(column, level)? }
        }
        self.builder.close(self.at).ok()?;
        (self.column <= Some(column)).then_some(())
    }

    fn item(&mut self, column: usize, level: usize) -> Option<()> {
        let dash = self.at;
        self.at += 1;
        self.skip_spaces();
        let start = self.at;
        let is_block = self.is_at(b'-') || self.scalar().is_some() && self.is_at(b':');
        self.at = start;
        if !is_block {
            return self.rest_of_line(level);
        }
        self.column = Some(column + start - dash);
        self.block(level + 1)
    }

    fn entry(&mut self, column: usize, level: usize) -> Option<()> {
        let key = self.scalar()?;
        self.key(key)?;
        if !matches!(self.byte(), b'\n' | b'#') {
            return self.rest_of_line(level);
        }
        self.next_line()?;
        if self.column > Some(column) || self.column == Some(column) && self.is_at(b'-') {
            return self.block(level + 1);
        }
        self.add(Scalar { span: self.at..self.at, is_quoted: false })
    }

    fn key(&mut self, key: Scalar) -> Option<()> {
        (self.is_at(b':') && self.at - key.span.start <= LONGEST_KEY).then_some(())?;
        self.at += 1;
        self.skip_spaces();
        self.add(key)
    }

    fn rest_of_line(&mut self, level: usize) -> Option<()> {
        if matches!(self.byte(), b'{' | b'[') {
            self.flow(level + 1)?;
        } else {
            let value = self.scalar()?;
            self.add(value)?;
        }
        self.next_line()
    }

    /// A `{...}` or `[...]` on one line, or a value inside one.
    fn flow(&mut self, level: usize) -> Option<()> {
        let (shape, closer) = match self.byte() {
            _ if level >= MOST_LEVELS => return None,
            b'{' => (Shape::Map, b'}'),
            b'[' => (Shape::List, b']'),
            _ => return self.word().and_then(|word| self.add(word)),
        };
        self.builder.open(shape, self.at).ok()?;
        while self.byte() != closer {
            self.at += 1;
            self.skip_spaces();
            if self.byte() == closer {
                break;
            }
            if shape == Shape::Map {
                self.word().and_then(|key| self.key(key))?;
            }
            self.flow(level + 1)?;
            self.skip_spaces();
            (self.byte() == b',' || self.byte() == closer).then_some(())?;
        }
        self.at += 1;
        self.builder.close(self.at).ok().map(drop)
    }

    /// A scalar outside brackets, which ends at `: `, at ` #` or with its line.
    fn scalar(&mut self) -> Option<Scalar> {
        if matches!(self.byte(), b'"' | b'\'') {
            return self.quoted();
        }
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let dashes = bytes[start..].iter().take(2).take_while(|byte| **byte == b'-').count();
        bytes.get(start + dashes).filter(|byte| byte.is_ascii_alphanumeric() || b"/_$".contains(byte))?;
        loop {
            self.at += memchr::memchr3(b'\n', b':', b'#', &bytes[self.at..]).unwrap_or(bytes.len() - self.at);
            if self.byte() == b'\n' || self.is_at(b':') || self.is_at_comment() {
                let length = bytes[start..self.at].trim_ascii_end().len();
                return Some(Scalar { span: start..start + length, is_quoted: false });
            }
            self.at += 1;
        }
    }

    /// A scalar inside brackets.
    fn word(&mut self) -> Option<Scalar> {
        let start = self.at;
        if !self.byte().is_ascii_alphanumeric() && self.byte() != b'/' {
            return self.quoted();
        }
        while self.byte().is_ascii_alphanumeric() || b"-./_".contains(&self.byte()) {
            self.at += 1;
        }
        Some(Scalar { span: start..self.at, is_quoted: false })
    }

    fn quoted(&mut self) -> Option<Scalar> {
        let (start, quote) = (self.at, Some(self.byte()).filter(|byte| matches!(byte, b'"' | b'\''))?);
        self.at += 1;
        while self.byte() != quote {
            (!matches!(self.byte(), b'\n' | b'\\')).then_some(())?;
            self.at += 1;
        }
        self.at += 1;
        Some(Scalar { span: start..self.at, is_quoted: true })
    }

    fn add(&mut self, Scalar { span, is_quoted }: Scalar) -> Option<()> {
        let quotes = usize::from(is_quoted);
        let text = &self.text[span.start + quotes..span.end - quotes];
        add_scalar(&mut self.builder, text, !is_quoted, span).ok().map(drop)
    }

    /// Fails if more than a comment is left on this line.
    fn next_line(&mut self) -> Option<()> {
        self.skip_spaces();
        (self.byte() == b'\n' || self.is_at_comment()).then(|| self.skip_empty_lines())
    }

    fn skip_empty_lines(&mut self) {
        loop {
            let line_start = self.at;
            self.skip_spaces();
            if !matches!(self.byte(), b'\n' | b'#') {
                self.column = Some(self.at - line_start);
                return;
            }
            while self.byte() != b'\n' {
                self.at += 1;
            }
            if self.at == self.text.len() {
                self.column = None;
                return;
            }
            self.at += 1;
        }
    }

    fn skip_spaces(&mut self) {
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|byte| **byte == b' ').count();
    }

    /// Whether `indicator` is next, with white space after it.
    fn is_at(&self, indicator: u8) -> bool {
        self.byte() == indicator && matches!(self.text.as_bytes().get(self.at + 1), None | Some(b' ' | b'\n'))
    }

    fn is_at_comment(&self) -> bool {
        self.byte() == b'#' && self.text.as_bytes()[..self.at].ends_with(b" ")
    }

    /// The end of the text is the end of a line.
    fn byte(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(b'\n')
    }
}
