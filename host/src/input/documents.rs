//! Finds the Kubernetes objects in a file.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use anyhow::anyhow;
use rayon::prelude::*;
use rollguard::ObjectId;

use super::manifest::Source;
use super::source::Document;
use super::syntax::limits::{ALIAS_GROWTH, OBJECT_BYTES};
use super::syntax::tree::{NodeId, Shape, SyntaxError, Tree};
use super::syntax::{json, yaml};
use super::{Input, Manifest, SourceFile, render};

/// Fewer documents than this are not worth sharing between threads.
const DOCUMENTS_PER_TASK: usize = 32;

/// What one document holds.
#[derive(Default)]
struct Contents {
    objects: Vec<(NodeId, ObjectId, String)>,
    /// Why each of its other values is no object.
    strays: Vec<SyntaxError>,
}

/// If the user `named` the file, a document that is no object is an error. Otherwise it is passed over.
pub fn read(mut file: SourceFile, named: bool) -> Input {
    let (spans, broken_stream) = split(&mut file);
    let parsed: Vec<_> =
        spans.par_iter().with_min_len(DOCUMENTS_PER_TASK).map(|span| contents(&file, span)).collect();

    let mut problems = Vec::from_iter(broken_stream);
    let mut found = Vec::new();
    for (span, contents) in spans.into_iter().zip(parsed) {
        // What cannot be read may be a Secret too.
        let has_secret =
            contents.as_ref().map_or(true, |read| read.objects.iter().any(|(_, id, _)| id.kind == "Secret"));
        match contents {
            Ok(Contents { objects, strays }) => {
                found.extend(objects.into_iter().map(|object| (file.documents.len(), object)));
                problems.extend(strays.into_iter().filter(|_| named));
            }
            Err(problem) => problems.push(problem),
        }
        file.documents.push(Document { span, has_secret, tree: OnceLock::new() });
    }

    let mut input = Input::default();
    if let Some(problem) = problems.first() {
        if render::is_template(&file.text) {
            let place = file.position(problem.offset..problem.offset);
            let message =
                format!("{place}: this is an unrendered template; pipe in the output of `helm template`");
            if named {
                input.errors.push(anyhow!(message))
            } else {
                input.notes.push(format!("skipped {message}"))
            }
            return input;
        }
        if !named && is_commented_settings(&file) {
            return input;
        }
    }
    let describe = |problem: SyntaxError| {
        anyhow!("{}: {}", file.position(problem.offset..problem.offset), problem.message)
    };
    input.errors.extend(problems.into_iter().map(describe));
    let file = Arc::new(file);
    input.manifests.extend(found.into_iter().map(|(document, (node, id, json))| {
        Arc::new(Manifest { id, json, source: Some(Source { file: file.clone(), document, node }) })
    }));
    input
}

/// Text that starts like JSON is JSON, unless it turns out to be YAML's flow style.
fn split(file: &mut SourceFile) -> (Vec<Range<usize>>, Option<SyntaxError>) {
    let documents = || yaml::split(&file.text);
    if !file.text.trim_start().starts_with(['{', '[']) {
        return (documents(), None);
    }
    let (values, error) = json::split(&file.text);
    if error.is_some() {
        let documents = documents();
        // A YAML reader stops after one value, and would hide what is wrong with a stream.
        let is_stream = !values.is_empty() && documents.len() == 1 && !is_only_comments_after(file, &values);
        if !is_stream && (documents.len() > 1 || file.parse(&documents[0]).is_ok()) {
            return (documents, None);
        }
    }
    file.is_json = true;
    (values, error)
}

fn is_only_comments_after(file: &SourceFile, values: &[Range<usize>]) -> bool {
    let is_comment = |line: &str| line.trim_start().chars().next().is_none_or(|first| first == '#');
    matches!(values, [only] if file.text[only.end..].lines().all(is_comment))
}

/// Such as `tsconfig.json`, which is not meant to be strict JSON.
fn is_commented_settings(file: &SourceFile) -> bool {
    let has_comments = file.text.contains("//") || file.text.contains("/*");
    has_comments && file.name.ends_with(".json") && !file.text.contains("apiVersion")
}

fn contents(file: &SourceFile, span: &Range<usize>) -> Result<Contents, SyntaxError> {
    let tree = file.parse(span)?;
    let mut contents = Contents::default();
    let Some(root) = tree.root() else { return Ok(contents) };
    if tree.json_bytes(root)
        > span.len().saturating_mul(ALIAS_GROWTH).clamp(1 << 20, super::syntax::limits::FILE_BYTES)
    {
        let message = "aliases make this document too large; write out what it needs";
        return Err(SyntaxError::new(span.start + tree.span(root).start, message));
    }
    Collector { tree: &tree, offset: span.start, contents: &mut contents }.collect(root, None)?;
    Ok(contents)
}

struct Collector<'a> {
    tree: &'a Tree,
    offset: usize,
    contents: &'a mut Contents,
}

impl Collector<'_> {
    /// `implied` is the `apiVersion` and `kind` of the items of a typed list, which may omit them.
    fn collect(&mut self, node: NodeId, implied: Option<(&str, &str)>) -> Result<(), SyntaxError> {
        let tree = self.tree;
        if tree.scalar(node) == Some("null") {
            return Ok(());
        }
        let written = (self.text(node, "apiVersion"), self.text(node, "kind"));
        let (api_version, kind, is_implied) = match (written, implied) {
            ((Some(api_version), Some(kind)), _) => (api_version, kind, false),
            ((None, None), Some((api_version, kind))) if !tree.entries(node).is_empty() => {
                (api_version.to_owned(), kind.to_owned(), true)
            }
            (written, _) => {
                let lack = match written {
                    _ if tree.shape(node) != Shape::Map => "it is not a map",
                    (None, None) => "it has no `apiVersion` or `kind`",
                    (None, _) => "it has no `apiVersion`",
                    _ => "it has no `kind`",
                };
                self.contents.strays.push(self.error(node, format!("not a Kubernetes object: {lack}")));
                return Ok(());
            }
        };
        if let (Some(item_kind), Some(items)) = (kind.strip_suffix("List"), tree.field(node, "items")) {
            let implied = Some((api_version.as_str(), item_kind)).filter(|_| !item_kind.is_empty());
            return tree.items(items.value).iter().try_for_each(|item| self.collect(*item, implied));
        }
        if tree.json_bytes(node) > OBJECT_BYTES {
            let message = format!("this object is larger than the limit of {} MiB", OBJECT_BYTES >> 20);
            return Err(self.error(node, message));
        }

        let mut json = tree.to_json(node);
        if is_implied {
            let header = serde_json::json!({"apiVersion": api_version, "kind": kind}).to_string();
            json.replace_range(..1, &format!("{},", &header[..header.len() - 1]));
        }
        let metadata = |key| self.text(tree.field(node, "metadata")?.value, key);
        let id = ObjectId {
            api_version,
            kind,
            namespace: metadata("namespace"),
            name: metadata("name").unwrap_or_default(),
        };
        self.contents.objects.push((node, id, json));
        Ok(())
    }

    fn text(&self, map: NodeId, key: &str) -> Option<String> {
        let json = self.tree.scalar(self.tree.field(map, key)?.value)?;
        serde_json::from_str(json).ok().filter(|text: &String| !text.is_empty())
    }

    fn error(&self, node: NodeId, message: String) -> SyntaxError {
        SyntaxError::new(self.offset + self.tree.span(node).start, message)
    }
}
