//! Finds the Kubernetes objects in a file.

use std::borrow::Cow;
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

/// A `List` inside a `List` is odd already.
const MOST_NESTED_LISTS: usize = 64;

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
        if is_in_template(&file, problem) {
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

/// A manifest may hold a template in a string, as a PrometheusRule does. So an action must be on the
/// line at fault, or stand where no string is open.
fn is_in_template(file: &SourceFile, problem: &SyntaxError) -> bool {
    let line = file.line(file.position(problem.offset..problem.offset).line);
    let is_bare = |line: &str| {
        let before = line.split("{{").next().unwrap_or_default();
        let is_control = line.trim_start().starts_with("{{-") || before.is_empty();
        render::is_template(line) && (is_control || before.trim_end().ends_with([':', '-']))
    };
    render::is_template(&file.text[line]) || file.text.lines().any(is_bare)
}

/// Such as `tsconfig.json`, which is not meant to be strict JSON.
fn is_commented_settings(file: &SourceFile) -> bool {
    let has_comments = file.text.contains("//") || file.text.contains("/*");
    has_comments && file.name.ends_with(".json") && !file.text.contains("apiVersion")
}

fn contents(file: &SourceFile, span: &Range<usize>) -> Result<Contents, SyntaxError> {
    let tree = file.skim(span)?;
    let mut contents = Contents::default();
    let Some(root) = tree.root() else { return Ok(contents) };
    if tree.json_bytes(root)
        > span.len().saturating_mul(ALIAS_GROWTH).clamp(1 << 20, super::syntax::limits::FILE_BYTES)
    {
        let message = "aliases make this document too large; write out what it needs";
        return Err(SyntaxError::new(span.start + tree.span(root).start, message));
    }
    Collector { tree: &tree, offset: span.start, lists: 0, contents: &mut contents }.collect(root, None)?;
    Ok(contents)
}

struct Collector<'a> {
    tree: &'a Tree,
    offset: usize,
    /// How many `List` objects are open.
    lists: usize,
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
            if self.lists == MOST_NESTED_LISTS {
                return Err(self.error(node, format!("lists are nested more than {MOST_NESTED_LISTS} deep")));
            }
            self.lists += 1;
            tree.items(items.value).iter().try_for_each(|item| self.collect(*item, implied))?;
            self.lists -= 1;
            return Ok(());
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
        let metadata = tree.field(node, "metadata");
        let metadata = |key| self.text(metadata?.value, key);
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
        self.tree.text(self.tree.field(map, key)?.value).filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    fn error(&self, node: NodeId, message: String) -> SyntaxError {
        SyntaxError::new(self.offset + self.tree.span(node).start, message)
    }
}
