//! One input of a renderer.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::source::Document;
use crate::syntax::limits::OBJECT_BYTES;
use crate::{SourceFile, documents, encoding};

/// It is parsed only if something looks inside.
#[derive(Debug, Default)]
pub struct File {
    /// Empty if it is not a file that the user can edit.
    pub name: String,
    pub bytes: Vec<u8>,
    pub digest: [u8; 32],
    path: std::path::PathBuf,
    parsed: OnceLock<Parsed>,
}

#[derive(Debug)]
struct Parsed {
    source: SourceFile,
    values: Vec<Value>,
    problem: Option<String>,
}

impl File {
    pub(super) fn open(path: &Path, name: String, is_download: bool) -> Result<Self> {
        let bytes = encoding::read_bytes(path).with_context(|| format!("cannot read {name}"))?;
        let name = if is_download { String::new() } else { name };
        Ok(Self {
            path: name.clone().into(),
            name,
            digest: Sha256::digest(&bytes).into(),
            bytes,
            ..Self::default()
        })
    }

    /// A file that is in no repository.
    pub fn made(text: impl Into<Vec<u8>>) -> Arc<Self> {
        let bytes = text.into();
        Arc::new(Self { digest: Sha256::digest(&bytes).into(), bytes, ..Self::default() })
    }

    pub fn contains(&self, text: &str) -> bool {
        memchr::memmem::find(&self.bytes, text.as_bytes()).is_some()
    }

    /// Whether it has, or as a template may give, an object whose kind starts with `kind`.
    pub fn names_kind(&self, kind: &str) -> bool {
        memchr::memmem::find_iter(&self.bytes, kind.as_bytes()).any(|at| {
            let line = self.bytes[at.saturating_sub(200)..at]
                .rsplit(|byte| *byte == b'\n')
                .next()
                .unwrap_or_default();
            let line = String::from_utf8_lossy(line);
            let is_value = line.trim_end_matches([' ', '"', '\'', ':']).ends_with("kind");
            is_value || line.starts_with("kind:") && line.contains("{{")
        })
    }

    pub fn source(&self) -> &SourceFile {
        &self.parsed().source
    }

    /// The documents that can be read and are not empty, numbered as in [`source`](Self::source).
    pub fn documents(&self) -> &[Value] {
        &self.parsed().values
    }

    /// The first document; null if it has none.
    pub fn value(&self) -> &Value {
        self.documents().first().unwrap_or(&Value::Null)
    }

    /// The place and cause, if it is not valid YAML.
    pub fn problem(&self) -> Option<&str> {
        self.parsed().problem.as_deref()
    }

    fn parsed(&self) -> &Parsed {
        self.parsed.get_or_init(|| {
            let (text, encoding) = encoding::decode(&self.bytes).unwrap_or_default();
            let mut source = SourceFile::new(&self.name, text);
            (source.path, source.stored_as) = (self.path.clone(), Some(encoding));
            let (spans, mut problem) = documents::split(&mut source);
            let mut values = Vec::new();
            for span in spans {
                let Ok(tree) = source.skim(&span).map_err(|error| problem.get_or_insert(error)) else {
                    continue;
                };
                let root = tree.root().filter(|root| tree.json_bytes(*root) <= OBJECT_BYTES);
                let value = root.and_then(|root| serde_json::from_str::<Value>(&tree.to_json(root)).ok());
                if let Some(value) = value.filter(|value| !value.is_null()) {
                    source.documents.push(Document {
                        span,
                        has_secret: crate::json::is_secret(&value),
                        tree: OnceLock::new(),
                    });
                    values.push(value);
                }
            }
            let problem = problem
                .map(|error| format!("{}: {}", source.position(error.offset..error.offset), error.message));
            Parsed { source, values, problem }
        })
    }
}
