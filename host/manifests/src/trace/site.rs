//! A value that someone wrote, and where.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::repository::File;
use crate::{Manifest, Position, json};

#[derive(Clone, Debug)]
pub struct Site {
    holder: Holder,
    pointer: String,
    value: OnceLock<Value>,
}

#[derive(Clone, Debug)]
enum Holder {
    /// A document of a file.
    File(Arc<File>, usize),
    Object(Arc<Manifest>),
    /// A document of the YAML that a string holds.
    Text(Box<Site>, Arc<File>, usize),
    /// All of the value is at one place, as with `--set`.
    Whole(Box<Site>),
}

impl Site {
    pub fn in_file(file: &Arc<File>, document: usize) -> Self {
        Self::new(Holder::File(file.clone(), document))
    }

    pub fn in_object(manifest: &Arc<Manifest>) -> Self {
        Self::new(Holder::Object(manifest.clone()))
    }

    /// Each document of a file.
    pub fn all_in(file: &Arc<File>) -> Vec<Self> {
        (0..file.documents().len()).map(|document| Self::in_file(file, document)).collect()
    }

    /// Each document of the YAML that this string holds.
    pub fn parsed(&self) -> Vec<Self> {
        let text = File::made(self.value().as_str().unwrap_or_default());
        let site = |document| Self::new(Holder::Text(Box::new(self.clone()), text.clone(), document));
        (0..text.documents().len()).map(site).collect()
    }

    /// A value that this place gives in other words.
    pub fn meaning(&self, value: Value) -> Self {
        Self { value: value.into(), ..Self::new(Holder::Whole(Box::new(self.clone()))) }
    }

    /// The part at a JSON Pointer, which is null if there is none.
    pub fn at(&self, pointer: &str) -> Self {
        let value = self.value().pointer(pointer).cloned().unwrap_or_default().into();
        Self { holder: self.holder.clone(), pointer: format!("{}{pointer}", self.pointer), value }
    }

    /// Each item of the list at a JSON Pointer.
    pub fn items(&self, pointer: &str) -> Vec<Self> {
        let count = self.value().pointer(pointer).map_or(0, |list| json::items(list).len());
        (0..count).map(|index| self.at(&format!("{pointer}/{index}"))).collect()
    }

    /// The same place, after something else has changed its value.
    pub fn with_value(&self, value: Value) -> Self {
        Self { holder: self.holder.clone(), pointer: self.pointer.clone(), value: value.into() }
    }

    pub fn value(&self) -> &Value {
        match (&self.holder, self.value.get()) {
            (_, Some(value)) => value,
            (Holder::File(file, document) | Holder::Text(_, file, document), _) => {
                file.documents().get(*document).unwrap_or(&Value::Null)
            }
            (Holder::Object(manifest), _) => self.value.get_or_init(|| manifest.value()),
            (Holder::Whole(_), _) => &Value::Null,
        }
    }

    /// The pointer of every part that passes `test`, which is given its path and value.
    pub fn find(&self, test: impl Fn(&[String], &Value) -> bool) -> Vec<String> {
        let mut found = Vec::new();
        json::walk(self.value(), &mut Vec::new(), &mut |path, value| {
            found.extend(test(path, value).then(|| json::pointer(path)));
        });
        found
    }

    /// Whether it is in a Secret.
    pub fn is_secret(&self) -> bool {
        match &self.holder {
            Holder::File(file, document) => {
                file.documents().get(*document).is_some_and(crate::json::is_secret)
            }
            Holder::Object(manifest) => manifest.id.kind == "Secret",
            Holder::Text(site, ..) | Holder::Whole(site) => site.is_secret(),
        }
    }

    /// `None` if it is in no file that the user can edit.
    pub fn locate(&self, pointer: &str) -> Option<Position<'_>> {
        let pointer = format!("{}{pointer}", self.pointer);
        match &self.holder {
            Holder::File(file, _) if file.name.is_empty() => None,
            Holder::File(file, document) => {
                Some(in_file(file, *document, &pointer).unwrap_or_else(|| file.source().position(0..0)))
            }
            Holder::Object(manifest) => manifest.locate(&pointer),
            Holder::Whole(site) => site.locate(""),
            Holder::Text(site, text, document) => {
                let outer = site.locate("")?;
                Some(
                    in_file(text, *document, &pointer)
                        .and_then(|inner| within(&outer, &inner))
                        .unwrap_or(outer),
                )
            }
        }
    }

    fn new(holder: Holder) -> Self {
        Self { holder, pointer: String::new(), value: OnceLock::new() }
    }
}

fn in_file<'a>(file: &'a File, document: usize, pointer: &str) -> Option<Position<'a>> {
    let source = file.source();
    source.documents.get(document)?;
    source.locate(document, source.tree(document).root()?, pointer)
}

/// Where a place in a string is in the file that has the string at `outer`.
fn within<'a>(outer: &Position<'a>, inner: &Position) -> Option<Position<'a>> {
    let line = inner.file.line(inner.line);
    let words = &inner.file.text[inner.span.start..inner.span.end.min(line.end)];
    let start = outer.span.start;
    let text = outer.file.text.get(start..outer.span.end)?;
    let earlier = inner.file.text[..inner.span.start].matches(words).count();
    let (at, _) = text.match_indices(words).nth(earlier)?;
    Some(outer.file.position(start + at..start + at + words.len()))
}
